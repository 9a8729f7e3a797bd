//! Runs the routines, for the interpreter and for machine code alike.

use std::cell::Cell;

use hashbrown::{HashMap, HashSet};

use super::structs::with_member;
use super::{Call, Entity, Host, Limits, Report, Routine, SlotId, TILE, Table, Text, Value, Word};

/// The other tiles of the batch that is being evaluated.
pub(crate) struct Peers<'a> {
    pub before: &'a mut [Table],
    pub after: &'a mut [Table],
    pub positions: &'a HashMap<Entity, usize>,
}

/// All that an evaluation can reach.
pub(crate) struct Machine<'a> {
    pub table: &'a mut Table,
    pub host: &'a dyn Host,
    pub limits: &'a Limits,
    pub peers: Option<Peers<'a>>,
    /// How many evaluations on this table are waiting for a callback to return.
    pub nesting: u32,
}

impl<'a> Machine<'a> {
    pub fn new(table: &'a mut Table, host: &'a dyn Host, limits: &'a Limits) -> Self {
        Machine { table, host, limits, peers: None, nesting: 0 }
    }

    /// For a function that calls no routine.
    #[inline]
    pub fn without_host(table: &'a mut Table) -> Self {
        Machine::new(table, &(), &Limits::DEFAULT)
    }

    /// The same machine, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Machine<'_> {
        let peers = self.peers.as_mut().map(|peers| Peers {
            before: peers.before,
            after: peers.after,
            positions: peers.positions,
        });
        Machine { table: self.table, host: self.host, limits: self.limits, peers, nesting: self.nesting }
    }

    /// Runs a routine. However many arguments it has, steady use allocates nothing for them.
    #[inline]
    pub fn run(&mut self, routine: &Routine, lane: usize, args: impl ExactSizeIterator<Item = Word>) -> Word {
        thread_local! {
            static MANY: Cell<Vec<Word>> = const { Cell::new(Vec::new()) };
        }
        let (count, mut few) = (args.len(), [Word::ZERO; 16]);
        if count <= few.len() {
            few.iter_mut().zip(args).for_each(|(place, arg)| *place = arg);
            return self.dispatch(routine, lane, &few[..count]);
        }
        let mut many = MANY.try_with(Cell::take).unwrap_or_default();
        many.clear();
        many.extend(args);
        let result = self.dispatch(routine, lane, &many);
        let _ = MANY.try_with(|kept| kept.set(many));
        result
    }

    /// [`Machine::run`] for arguments that lie side by side.
    #[inline]
    pub fn dispatch(&mut self, routine: &Routine, lane: usize, args: &[Word]) -> Word {
        let Routine::Query { callback, arrow, .. } = *routine else {
            return self.run_builtin(routine, lane, args);
        };
        let (entity, args) = match arrow {
            true => (self.entity(args[0]).unwrap_or(Entity::NONE), &args[1..]),
            false => (self.table.lanes[lane].entity, args),
        };
        let host = self.host;
        let value = host.call(callback, &mut Call { machine: self.reborrow(), lane, entity, args });
        self.encode(lane, value)
    }

    fn run_builtin(&mut self, routine: &Routine, lane: usize, args: &[Word]) -> Word {
        let first = args.first().copied().unwrap_or_default();
        match routine {
            Routine::Reading => Word::number(self.table.reading(first)),
            Routine::Equal => Word::truth(self.equal(first, args[1])),
            Routine::IsNumber => Word::truth(first.is_number()),
            Routine::IsAlive => Word::truth(self.entity(first).is_some_and(|entity| self.is_alive(entity))),
            Routine::IsRemoved => {
                Word::truth(self.entity(first).is_some_and(|entity| !self.is_alive(entity)))
            }
            Routine::Length => self.list(first).map_or(args[1], |list| Word::number(list.len() as f32)),
            Routine::EntityAt => match self.list(first).and_then(|list| list.get(args[1].float() as usize)) {
                Some(&entity) if self.is_alive(entity) => self.encode(lane, entity.into()),
                _ => Word::UNSET,
            },
            Routine::CombineEntities => self.combine(lane, args),
            Routine::Log => {
                self.report(lane, Report::Log(self.table.value(first).into_owned()));
                first
            }
            Routine::Member(slot) => {
                self.table.member(*slot, lane, first).unwrap_or_else(|| self.exhaust(lane))
            }
            Routine::Open(slot) => {
                let (node, cost) = self.table.open(*slot, lane, first);
                self.charge(lane, cost).map_or(Word::FAULT, |()| node)
            }
            Routine::Snapshot(slot) => {
                let mut cost = 0;
                let whole = self.table.gather(*slot, lane, first, &mut cost);
                self.admit(lane, whole.into(), cost).map_or(Word::FAULT, |value| self.encode(lane, value))
            }
            Routine::GetMember(path) => {
                let root = self.table.object(first);
                let member = path.iter().try_fold(root, |value, name| Some(value?.as_struct()?.get(name)));
                member.flatten().cloned().map_or(Word::UNSET, |value| self.encode(lane, value))
            }
            Routine::SetMember(path) => {
                let (value, mut cost) = (self.table.value(args[1]).into_owned(), 0);
                let whole = with_member(self.table.object(first), path, value, &mut cost);
                self.admit(lane, whole, cost).map_or(Word::FAULT, |value| self.encode(lane, value))
            }
            Routine::ArrowGet(slot) => match self.arrow_get(lane, first, *slot) {
                Some(Value::Struct(whole)) => {
                    let cost = whole.size();
                    self.admit(lane, whole.into(), cost).map_or(Word::FAULT, |value| self.encode(lane, value))
                }
                value => self.encode(lane, value.unwrap_or_default()),
            },
            Routine::ArrowSet(slot, path) => {
                self.arrow_set(lane, first, *slot, path, args[1]).map_or(Word::FAULT, |()| Word::ZERO)
            }
            Routine::ReportUnset(names) => {
                if let Some(at) = args.iter().position(|&word| word != Word::ZERO) {
                    self.table.lanes[lane].reports.add_unset(&names[at]);
                }
                Word::ZERO
            }
            Routine::ReportBudget => self.exhaust(lane),
            Routine::Raise(signal) => {
                self.table.signals.push((lane, *signal));
                Word::ZERO
            }
            Routine::Query { .. } => self.dispatch(routine, lane, args),
        }
    }

    pub fn report(&mut self, lane: usize, report: Report) {
        self.table.lanes[lane].reports.add(report);
    }

    /// Empties the budget, so that the next loop pass or copy ends the evaluation, and gives 0.
    #[cold]
    fn exhaust(&mut self, lane: usize) -> Word {
        self.report(lane, Report::BudgetSpent);
        self.table.put(SlotId::BUDGET, lane, Word(-1i32 as u32));
        Word::ZERO
    }

    /// A heap with no handle left is a spent budget: only a loop can fill it.
    #[inline]
    fn encode(&mut self, lane: usize, value: Value) -> Word {
        self.table.encode(value).unwrap_or_else(|| self.exhaust(lane))
    }

    /// Takes `cost` steps from the budget. If it has not that many, reports it and gives `None`.
    fn charge(&mut self, lane: usize, cost: usize) -> Option<()> {
        let left = i64::from(self.table.word(SlotId::BUDGET, lane).0 as i32) - cost as i64;
        if left < 0 {
            self.exhaust(lane);
            return None;
        }
        self.table.put(SlotId::BUDGET, lane, Word(left as u32));
        Some(())
    }

    /// Pays for a value that took `cost` steps to make, and checks it against the struct limits.
    fn admit(&mut self, lane: usize, value: Value, cost: usize) -> Option<Value> {
        self.charge(lane, cost)?;
        let Limits { struct_members, struct_depth, .. } = *self.limits;
        if value
            .as_struct()
            .is_some_and(|whole| whole.size() > struct_members || whole.depth() > struct_depth)
        {
            self.report(lane, Report::StructTooLarge);
            return None;
        }
        Some(value)
    }

    fn entity(&self, word: Word) -> Option<Entity> {
        if let Value::Entity(entity) = self.table.heap.get(word)? { Some(*entity) } else { None }
    }

    fn list(&self, word: Word) -> Option<&[Entity]> {
        if let Value::Entities(list) = self.table.heap.get(word)? { Some(list) } else { None }
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.host.world().is_alive(entity)
    }

    fn equal(&self, a: Word, b: Word) -> bool {
        match (&*self.table.value(a), &*self.table.value(b)) {
            (Value::String(a), Value::String(b)) | (Value::Resource(a), Value::Resource(b)) => a == b,
            (Value::Entity(a), Value::Entity(b)) => a == b && self.is_alive(*a),
            (a @ (Value::Number(_) | Value::String(_)), b @ (Value::Number(_) | Value::String(_))) => {
                a.to_f32() == b.to_f32()
            }
            _ => false,
        }
    }

    fn combine(&mut self, lane: usize, args: &[Word]) -> Word {
        let cost = args.iter().map(|&arg| self.list(arg).map_or(1, <[Entity]>::len)).sum();
        if self.charge(lane, cost).is_none() {
            return Word::FAULT;
        }
        let mut seen = HashSet::new();
        let all = args
            .iter()
            .flat_map(|&arg| self.list(arg).unwrap_or_default().iter().copied().chain(self.entity(arg)));
        let living: Vec<Entity> =
            all.filter(|&entity| seen.insert(entity) && self.is_alive(entity)).collect();
        self.encode(lane, living.into())
    }

    /// The table and lane of an entity that this evaluation has borrowed from the host.
    fn borrowed(&mut self, lane: usize, entity: Entity) -> Option<(&mut Table, usize)> {
        if self.table.lanes[lane].entity == entity {
            return Some((self.table, lane));
        }
        let peers = self.peers.as_mut()?;
        let position = *peers.positions.get(&entity)?;
        let table = match (position / TILE).checked_sub(peers.before.len()) {
            None => &mut peers.before[position / TILE],
            Some(0) => &mut *self.table,
            Some(past) => &mut peers.after[past - 1],
        };
        Some((table, position % TILE))
    }

    fn arrow_get(&mut self, lane: usize, entity: Word, slot: SlotId) -> Option<Value> {
        let entity = self.entity(entity)?;
        match self.borrowed(lane, entity) {
            Some((table, lane)) => table.shared(table.layout.name(slot), lane),
            None => self.host.world().get(entity, self.table.layout.name(slot)),
        }
    }

    fn arrow_set(
        &mut self,
        lane: usize,
        entity: Word,
        slot: SlotId,
        path: &[Text],
        value: Word,
    ) -> Option<()> {
        let (mut value, mut cost) = (self.table.value(value).into_owned(), 0);
        if !path.is_empty() {
            let root = self.arrow_get(lane, entity, slot);
            cost = root.as_ref().and_then(Value::as_struct).map_or(0, |whole| whole.size());
            value = with_member(root.as_ref(), path, value, &mut cost);
        }
        let value = self.admit(lane, value, cost)?;
        let Some(entity) = self.entity(entity) else { return Some(()) };
        match self.borrowed(lane, entity) {
            Some((table, lane)) if table.layout.visible(table.layout.name(slot)).is_some() => {
                table.put_shared(slot, lane, value);
            }
            Some(_) => {}
            None => self.host.world().set(entity, self.table.layout.name(slot), value),
        }
        Some(())
    }
}
