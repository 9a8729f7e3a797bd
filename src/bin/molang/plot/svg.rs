//! A chart as SVG.

use super::chart::{Chart, Point};

const WIDTH: f64 = 800.0;
const TOP: f64 = 20.0;
const PLOT_HEIGHT: f64 = 380.0;
const RIGHT: f64 = WIDTH - 40.0;
const BOTTOM: f64 = TOP + PLOT_HEIGHT;
const LEGEND_TOP: f64 = BOTTOM + 70.0;
const LINE_HEIGHT: f64 = 20.0;
/// The advance of a 13 pixel monospaced font.
const CHARACTER: f64 = 7.9;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Later curves repeat them, dashed.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const DASHES: [&str; 3] = ["none", "8 5", "1 5"];

pub fn draw(chart: &Chart) -> String {
    let y_ticks = chart.y.ticks();
    let left = 44.0 + CHARACTER * y_ticks.iter().map(|tick| tick.label.len()).max().unwrap_or(0) as f64;
    let pixel = |[x, y]: Point| [left + x * (RIGHT - left), TOP + y * PLOT_HEIGHT];
    let height = LEGEND_TOP + LINE_HEIGHT * chart.curves.len() as f64;
    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="monospace" font-size="13">"#
        ),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
    ];

    let grid = |label: &str| if label == "0" { r##"stroke="#999""## } else { r##"stroke="#e4e4e4""## };
    for tick in chart.x.ticks() {
        let [x, _] = pixel([tick.place, 0.0]);
        svg.push(path(&[vec![[x, TOP], [x, BOTTOM]]], grid(&tick.label)));
        svg.push(text([x, BOTTOM + 20.0], "middle", &tick.label));
    }
    for tick in y_ticks {
        let [_, y] = pixel([0.0, 1.0 - tick.place]);
        svg.push(path(&[vec![[left, y], [RIGHT, y]]], grid(&tick.label)));
        svg.push(text([left - 8.0, y + 4.0], "end", &tick.label));
    }
    svg.push(path(&[vec![[left, TOP], [left, BOTTOM], [RIGHT, BOTTOM]]], r#"stroke="black""#));
    svg.push(text([(left + RIGHT) / 2.0, BOTTOM + 44.0], "middle", &chart.x_label));
    let y_label = text([-(TOP + BOTTOM) / 2.0, 22.0], "middle", Chart::Y_LABEL);
    svg.push(format!(r#"<g transform="rotate(-90)">{y_label}</g>"#));

    for (index, curve) in chart.curves.iter().enumerate() {
        let (colour, dashes) = (COLOURS[index % COLOURS.len()], DASHES[index / COLOURS.len() % DASHES.len()]);
        let style = format!(
            r#"stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}" stroke-linejoin="round" stroke-linecap="round""#
        );
        let mut stretches = chart.stretches(curve);
        stretches.iter_mut().flatten().for_each(|point| *point = pixel(*point));
        svg.push(path(&stretches, &format!(r#"class="curve" {style}"#)));
        let y = LEGEND_TOP + LINE_HEIGHT * index as f64;
        svg.push(path(&[vec![[60.0, y - 4.0], [90.0, y - 4.0]]], &style));
        svg.push(text([100.0, y], "start", &curve.label));
    }
    svg.join("\n") + "\n</svg>\n"
}

fn path(stretches: &[Vec<Point>], attributes: &str) -> String {
    let stretch = |points: &Vec<Point>| {
        let points: Vec<_> = points.iter().map(|[x, y]| format!("{x:.2},{y:.2}")).collect();
        // A lone point needs a line of no length to show as a dot.
        format!("M{}{}", points.join(" "), if points.len() == 1 { "h0" } else { "" })
    };
    format!(r#"<path fill="none" {attributes} d="{}"/>"#, stretches.iter().map(stretch).collect::<String>())
}

fn text([x, y]: Point, anchor: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{content}</text>"#)
}
