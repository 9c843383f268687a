//! A sweep's answers as a picture, of whichever kind suits them.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use cellwright_engine::budget::Finding;
use cellwright_engine::check::{Detail, Verdict};
use cellwright_engine::floor::DeliveryTime;
use cellwright_engine::sweep::Table;
use egui::{Color32, Ui};
use egui_plot::{HoverPosition, Legend, Line, MarkerShape, Plot, Points};

use crate::studio::theme::Palette;
use crate::studio::views::plot::{self, LINE_WIDTH, POINT_RADIUS, corners, staircase};

const SHAPES: [MarkerShape; 6] = [
    MarkerShape::Circle,
    MarkerShape::Square,
    MarkerShape::Up,
    MarkerShape::Diamond,
    MarkerShape::Cross,
    MarkerShape::Down,
];
/// A legend with more entries would hide the plot.
const MOST_IN_LEGEND: usize = 8;

/// A name, and its points.
type Series = (String, Vec<[f64; 2]>);

pub fn show(ui: &mut Ui, table: &Table, range: &RangeInclusive<i64>, height: f32) {
    let budgets = Vec::from_iter(table.rows.iter().filter_map(|row| match &row.answers[0].detail {
        Some(Detail::Budget(least)) if row.answers[0].verdict == Verdict::Value => Some((row.value, &**least)),
        _ => None,
    }));
    let chances = Vec::from_iter(table.rows.iter().filter_map(|row| match &row.answers[0].detail {
        Some(Detail::Chance(finding)) => Some((row.value, finding.interval)),
        _ => None,
    }));
    let times = delivery_times(table);
    let over_range = |ui: &Ui, id| plot::over(ui, id, &table.constant, range, height);
    if let Some((_, least)) = budgets.iter().find(|(_, least)| least.accounts.len() == 2 && least.budgets.len() > 1) {
        trade_offs(ui, plot::still(ui, "swept trade-offs", &least.accounts[0], height), &table.constant, &budgets);
    } else if !budgets.is_empty() {
        curves(ui, over_range(ui, "swept amounts"), amounts(&budgets));
    } else if times.iter().any(|(_, points)| !points.is_empty()) {
        curves(ui, over_range(ui, "swept times").y_axis_label(plot::axis_title("rounds")), times);
    } else if !chances.is_empty() {
        plot::probabilities(ui, over_range(ui, "swept chances"), &table.constant, &chances, |_| {});
    } else {
        verdicts(ui, over_range(ui, "swept verdicts").include_y(1), table);
    }
}

/// For each account, its amount in each least budget.
fn amounts(budgets: &[(i64, &Finding)]) -> Vec<Series> {
    let (mut all, mut positions) = (Vec::<Series>::new(), HashMap::new());
    for (value, least) in budgets {
        for (account, amount) in least.budgets.iter().flat_map(|amounts| least.accounts.iter().zip(amounts)) {
            let position = *positions.entry(account).or_insert_with(|| {
                all.push((account.clone(), Vec::new()));
                all.len() - 1
            });
            all[position].1.push([*value as f64, *amount as f64]);
        }
    }
    all
}

/// A delivery that can be held up for ever has no worst time.
fn delivery_times(table: &Table) -> Vec<Series> {
    let series = |name: &str, rounds: fn(&DeliveryTime) -> Option<u32>| {
        let points = table.rows.iter().filter_map(|row| match &row.answers[0].detail {
            Some(Detail::Delivery(time)) => Some([row.value as f64, rounds(time)?.into()]),
            _ => None,
        });
        (name.to_owned(), points.collect())
    };
    vec![series("best", |time| time.best), series("worst", |time| time.worst)]
}

fn curves(ui: &mut Ui, plot: Plot, all: Vec<Series>) {
    let (palette, count) = (Palette::of(ui), all.len());
    let plot = match &all[..] {
        [(only, _)] => plot.y_axis_label(plot::axis_title(only)),
        _ => with_legend(plot, count),
    };
    plot.label_formatter(label).show(ui, move |plot| {
        for (index, (name, points)) in all.into_iter().enumerate() {
            let color = blend(palette, index, count);
            if points.is_sorted_by(|one, next| one[0] < next[0]) {
                plot.line(Line::new(&name, points.clone()).color(color).width(LINE_WIDTH).allow_hover(false));
            }
            plot.points(
                Points::new(name, points).color(color).shape(SHAPES[index % SHAPES.len()]).radius(POINT_RADIUS),
            );
        }
    });
}

/// A staircase for each value.
fn trade_offs(ui: &mut Ui, plot: Plot, constant: &str, budgets: &[(i64, &Finding)]) {
    let palette = Palette::of(ui);
    let pairs = Vec::from_iter(budgets.iter().filter(|(_, least)| least.accounts.len() == 2));
    let plot = plot.y_axis_label(plot::axis_title(&pairs[0].1.accounts[1]));
    let all = Vec::from_iter(pairs.iter().map(|(value, least)| (format!("{constant} = {value}"), corners(least))));
    with_legend(plot, all.len()).include_x(0).label_formatter(label).show(ui, move |plot| {
        for (index, (name, corners)) in all.iter().enumerate() {
            let color = blend(palette, index, all.len());
            plot.line(staircase(name, corners, color));
            plot.points(
                Points::new(name, corners.clone())
                    .color(color)
                    .shape(SHAPES[index % SHAPES.len()])
                    .radius(POINT_RADIUS),
            );
        }
    });
}

fn verdicts(ui: &mut Ui, plot: Plot, table: &Table) {
    let palette = Palette::of(ui);
    let points = |verdict: Verdict, height: f64| {
        let values =
            table.rows.iter().filter(|row| row.answers[0].verdict == verdict).map(|row| [row.value as f64, height]);
        Points::new(verdict.name(), Vec::from_iter(values)).radius(5.0)
    };
    let holds = points(Verdict::Holds, 1.0).color(palette.good);
    let fails = points(Verdict::Fails, 0.0).color(palette.bad).shape(MarkerShape::Cross);
    let word = |height: f64| {
        [(0.0, "fails"), (1.0, "holds")].iter().find(|(own, _)| *own == height).map_or("", |(_, word)| word).to_owned()
    };
    let plot =
        plot.y_axis_formatter(move |mark, _| word(mark.value)).show_grid([true, false]).show_x(false).show_y(false);
    plot.set_margin_fraction(egui::vec2(0.06, 0.4))
        .show(ui, move |plot| [holds, fails].into_iter().for_each(|points| plot.points(points)));
}

fn with_legend(plot: Plot, entries: usize) -> Plot {
    if entries <= MOST_IN_LEGEND {
        plot.legend(Legend::default().follow_insertion_order(true).text_style(egui::TextStyle::Small))
    } else {
        plot
    }
}

fn blend(palette: &Palette, index: usize, count: usize) -> Color32 {
    palette.accent.lerp_to_gamma(palette.run, index as f32 / (count.max(2) - 1) as f32)
}

fn label(hovered: &HoverPosition) -> Option<String> {
    match hovered {
        HoverPosition::NearDataPoint { plot_name, position, .. } => {
            Some(format!("{plot_name}: ({}, {})", position.x, position.y))
        }
        HoverPosition::Elsewhere { .. } => None,
    }
}
