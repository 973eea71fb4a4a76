//! Figures and targets, printed as Markdown tables.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Results {
    tables: Vec<(&'static str, Vec<Row>)>,
    targets: Vec<String>,
}

pub struct Row {
    pub name: &'static str,
    pub by_size: BTreeMap<usize, f64>,
}

impl Results {
    pub fn record(&mut self, table: &'static str, row: &'static str, size: usize, value: f64) {
        eprintln!("{table}: {row} at {size}: {}", figure(value));
        let rows = &mut find_or_add(&mut self.tables, |(title, _)| *title == table, (table, Vec::new())).1;
        find_or_add(rows, |known| known.name == row, Row { name: row, by_size: BTreeMap::new() })
            .by_size
            .insert(size, value);
    }

    pub fn at_most(&mut self, measure: &str, value: f64, limit: f64) {
        let is_met = if value <= limit { "yes" } else { "**no**" };
        eprintln!("{measure}: {}", figure(value));
        self.targets.push(format!("| {measure} | {} | at most {limit} | {is_met} |", figure(value)));
    }

    pub fn rows(&self, table: &str) -> &[Row] {
        self.tables.iter().find(|(title, _)| *title == table).map_or(&[], |(_, rows)| rows)
    }

    pub fn print(&self) {
        for (title, rows) in &self.tables {
            let sizes: BTreeSet<_> = rows.iter().flat_map(|row| row.by_size.keys()).collect();
            let cells = |cell: &dyn Fn(usize) -> String| {
                sizes.iter().map(|&&size| format!(" {} |", cell(size))).collect::<String>()
            };
            println!("| {title} |{}\n|---|{}", cells(&|size| size.to_string()), "--:|".repeat(sizes.len()));
            for row in rows {
                println!(
                    "| {} |{}",
                    row.name,
                    cells(&|size| row.by_size.get(&size).map_or("not run".into(), |&v| figure(v)))
                );
            }
            println!();
        }
        println!("| Measure | Result | Target | Met |\n|---|--:|---|---|\n{}", self.targets.join("\n"));
    }
}

fn find_or_add<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> &mut T {
    let index = items.iter().position(is_it).unwrap_or_else(|| {
        items.push(new);
        items.len() - 1
    });
    &mut items[index]
}

pub fn figure(value: f64) -> String {
    let decimals = [(100.0, 0), (3.0, 1), (0.1, 2)].into_iter().find(|(from, _)| value.abs() >= *from || value == 0.0);
    format!("{value:.*}", decimals.map_or(3, |(_, decimals)| decimals))
}
