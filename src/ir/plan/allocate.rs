//! Lets values that are never needed together share a scratch column, so that few are in the cache.

use super::{Action, Column, Plan};

/// The first and last step at which a column is in use.
type Interval = (u32, u32);

fn scratch(column: &Column) -> Option<usize> {
    if let Column::Scratch(index) = *column { Some(index as usize) } else { None }
}

fn intervals(plan: &Plan) -> Vec<Interval> {
    let mut intervals = vec![(u32::MAX, 0); plan.columns as usize];
    for (at, step) in (0..).zip(&plan.steps) {
        for column in step.args.iter().chain([&step.to]).chain(plan.arguments(step)).filter_map(scratch) {
            intervals[column] = (intervals[column].0.min(at), at);
        }
    }
    if !plan.function.has_loop {
        return intervals;
    }

    // The first and last step of each loop, with the loop around it, and the loop of each step.
    let (mut loops, mut within) = (Vec::<(Interval, Option<usize>)>::new(), vec![None; plan.steps.len()]);
    let mut current = None;
    for (at, step) in plan.steps.iter().enumerate().rev() {
        if let Action::Repeat { enter } = step.action {
            loops.push(((enter, at as u32), current));
            current = Some(loops.len() - 1);
        }
        within[at] = current;
        current =
            current.and_then(|inner| if loops[inner].0.0 == at as u32 { loops[inner].1 } else { current });
    }
    // What comes into a loop, or out of it, must last through all of it.
    for interval in intervals.iter_mut().filter(|interval| interval.0 <= interval.1) {
        let (first, last) = *interval;
        for end in [first, last] {
            let around = std::iter::successors(within[end as usize], |&inner| loops[inner].1)
                .map(|index| loops[index].0);
            if let Some((enter, repeat)) =
                around.take_while(|&(enter, repeat)| first < enter || last > repeat).last()
            {
                *interval = (interval.0.min(enter), interval.1.max(repeat));
            }
        }
    }
    intervals
}

pub(super) fn allocate(plan: &mut Plan) {
    let intervals = intervals(plan);
    // Each column's start and end, in the order that they take effect. Most steps can put their result
    // where an operand was, so there the ends come first.
    let mut events = Vec::with_capacity(2 * intervals.len());
    for (column, &(first, last)) in (0u32..).zip(&intervals).filter(|(_, interval)| interval.0 <= interval.1)
    {
        let step = &plan.steps[last as usize];
        let in_place = matches!(step.action, Action::Compute(op) if !op.takes_mask());
        let end = if in_place && first < last && step.to != Column::Scratch(column) { 0 } else { 2 };
        events.extend([(first * 3 + 1, column), (last * 3 + end, column)]);
    }
    crate::sort::by(&mut events, Ord::cmp);

    let (mut assigned, mut free, mut count) = (vec![0; intervals.len()], Vec::new(), 0);
    for (time, column) in events {
        if time % 3 == 1 {
            assigned[column as usize] = free.pop().unwrap_or(count);
            count = count.max(assigned[column as usize] + 1);
        } else {
            free.push(assigned[column as usize]);
        }
    }

    let rename =
        |column: &mut Column| *column = scratch(column).map_or(*column, |old| Column::Scratch(assigned[old]));
    for step in &mut plan.steps {
        step.needed_until = scratch(&step.to).map_or(u32::MAX, |column| intervals[column].1);
        step.args.iter_mut().chain([&mut step.to]).for_each(rename);
    }
    plan.arguments.iter_mut().for_each(rename);
    plan.columns = count;
}
