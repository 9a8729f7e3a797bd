//! A chart as lines of text: Braille dots for one curve or for coloured ones, and otherwise a mark
//! for each curve.

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::AnsiColor;

use super::chart::{Chart, Curve, Point};

const COLOURS: [AnsiColor; 6] = [
    AnsiColor::Blue,
    AnsiColor::Red,
    AnsiColor::Green,
    AnsiColor::Magenta,
    AnsiColor::Yellow,
    AnsiColor::Cyan,
];
const MARKS: [char; 8] = ['*', 'o', '+', 'x', '#', '@', '%', '='];
/// The bit of each dot in a Braille character, by row and column.
const DOTS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
/// About this many rows; the ticks fall on whole ones.
const ROWS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    /// The last curve to pass through.
    curve: usize,
}

struct Canvas {
    columns: usize,
    rows: usize,
    cells: Vec<Cell>,
}

impl Canvas {
    /// The ends of the axes are at the middles of the outer cells.
    fn dot(&self, [x, y]: Point) -> Point {
        [0.5 + x * (2 * (self.columns - 1)) as f64, 1.5 + y * (4 * (self.rows - 1)) as f64]
    }

    fn line(&mut self, from: Point, to: Point, curve: usize) {
        let (from, to) = (self.dot(from), self.dot(to));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let [x, y] = [0, 1].map(|axis| {
                (from[axis] + (to[axis] - from[axis]) * f64::from(step) / steps).round() as usize
            });
            let cell = &mut self.cells[y / 4 * self.columns + x / 2];
            *cell = Cell { dots: cell.dots | DOTS[y % 4][x % 2], curve };
        }
    }
}

pub fn draw(chart: &Chart) -> String {
    let y_ticks = chart.y.ticks();
    let margin = y_ticks.iter().map(|tick| tick.label.len()).fold(Chart::Y_LABEL.len(), usize::max);
    let width =
        terminal_size::terminal_size_of(std::io::stdout()).map_or(80, |(width, _)| usize::from(width.0));
    let columns = width.saturating_sub(margin + 8).clamp(16, 160);
    let rows_per_tick = ROWS.div_ceil(y_ticks.len() - 1);
    let rows = rows_per_tick * (y_ticks.len() - 1) + 1;

    let mut canvas = Canvas { columns, rows, cells: vec![Cell::default(); columns * rows] };
    for (index, curve) in chart.curves.iter().enumerate() {
        for stretch in chart.stretches(curve) {
            let previous = stretch.iter().take(1).chain(&stretch);
            previous.zip(&stretch).for_each(|(&from, &to)| canvas.line(from, to, index));
        }
    }

    let coloured = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
    let braille = chart.curves.len() <= if coloured { COLOURS.len() } else { 1 };
    let show = |&Cell { dots, curve }: &Cell| {
        let style = COLOURS[curve % COLOURS.len()].on_default();
        let pattern = char::from_u32(0x2800 + u32::from(dots)).filter(|_| braille);
        let mark = pattern.unwrap_or(MARKS[curve % MARKS.len()]);
        if dots == 0 { " ".to_owned() } else { format!("{style}{mark}{style:#}") }
    };

    let mut lines = vec![format!("{:>margin$}", Chart::Y_LABEL)];
    for (row, cells) in canvas.cells.chunks(columns).enumerate() {
        let tick = row.is_multiple_of(rows_per_tick).then(|| &y_ticks[(rows - 1 - row) / rows_per_tick]);
        let (label, edge) = tick.map_or(("", '│'), |tick| (&tick.label, '┤'));
        lines.push(format!("{label:>margin$} {edge}{}", cells.iter().map(show).collect::<String>()));
    }
    lines.extend(x_axis(chart, margin, columns));
    for (curve, Curve { label, .. }) in chart.curves.iter().enumerate() {
        lines.push(format!("{:margin$}  {} {label}", "", show(&Cell { dots: 0x36, curve }).repeat(2)));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The rule, the ticks' labels and the name. A label that would touch the one before is left out.
fn x_axis(chart: &Chart, margin: usize, columns: usize) -> [String; 3] {
    let (mut rule, mut labels) = (vec!['─'; columns], String::new());
    for tick in chart.x.ticks() {
        let column = (tick.place * (columns - 1) as f64).round() as usize;
        let start = (margin + 2 + column).saturating_sub(tick.label.len() / 2);
        if labels.is_empty() || start > labels.len() {
            rule[column] = '┬';
            labels = format!("{labels:start$}{}", tick.label);
        }
    }
    [
        format!("{:margin$} └{}", "", String::from_iter(rule)),
        labels,
        format!("{:margin$}  {:^columns$}", "", chart.x_label),
    ]
}
