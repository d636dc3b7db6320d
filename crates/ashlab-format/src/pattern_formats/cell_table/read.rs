//! Reading a table with a row for each node of a graph or cell of a grid, which gives its state and its fields.

use std::sync::Arc;

use ashlab_base::{Budget, Error, Result, bail, ensure, folded, quoted};
use ashlab_grid::{CellStates, Graph, Grid, Size, Surface};
use ashlab_rule::Rule;
use itertools::Itertools;

use super::AXES;
use crate::graph::node_names::NodeNames;
use crate::table::{Numbers, Row, Separator, TITLE_ROWS, Table, whole_number};
use crate::{Pattern, ReadOptions, check_state, did_you_mean, listed, state_names};

const NODE_HEADINGS: [&str; 4] = ["node", "id", "name", "label"];

/// The values read so far, for each node or cell in reading order.
struct CellValues<'t> {
    table: &'t Table<'t>,
    rule: &'t Rule,
    state_names: Vec<String>,
    /// The columns that say which node or cell a row is for.
    keys: Vec<usize>,
    state_column: Option<usize>,
    /// For each field of the model, its column and its values, if the table has them.
    fields: Vec<Option<(usize, Vec<f32>)>>,
    numbers: Numbers<'t>,
    /// `None` where there is no row.
    states: Vec<Option<u8>>,
}

impl<'t> CellValues<'t> {
    fn new(table: &'t Table<'t>, rule: &'t Rule, keys: Vec<usize>, cells: usize, budget: Budget) -> Result<Self> {
        let (names, headings) = (rule.field_names(), table.headings());
        budget.check(cells as u128 * (3 + 4 * names.len() as u128), || "the start".into())?;
        let exact = |name: &String| headings.iter().position(|heading| heading == name);
        let column =
            |name: &String| exact(name).or_else(|| table.column(name).ok()?).filter(|column| !keys.contains(column));
        let fields: Vec<_> = names.iter().map(|name| Some((column(name)?, vec![f32::NAN; cells]))).collect();
        let state_column = if headings.is_empty() { Some(1) } else { table.column("state")? };
        let columns: Vec<_> = fields.iter().flatten().map(|(column, _)| *column).collect();
        let (numbers, states) = (table.numbers(&columns), vec![None; cells]);
        let values = Self { table, rule, state_names: state_names(rule), keys, state_column, fields, numbers, states };
        // Other columns are ignored, unless one looks misspelt or no useful column would remain.
        let unused = |name: &&str| values.used().iter().all(|&column| table.column_name(column) != *name);
        let wanted = || names.iter().map(String::as_str).chain(["state"]).filter(unused).collect_vec();
        for column in (0..table.width()).filter(|column| !values.used().contains(column) && !table.is_index(*column)) {
            let heading = table.column_name(column);
            let help = did_you_mean(&heading, &wanted()).filter(|_| !heading.starts_with("p_"));
            if help.is_some() || headings.is_empty() || (state_column.is_none() && columns.is_empty()) {
                let cause = format!("the column {} is neither `state` nor a field of {rule}", quoted(&heading));
                return Err(help.into_iter().fold(Error::input(cause), Error::help));
            }
        }
        Ok(values)
    }

    fn used(&self) -> Vec<usize> {
        let fields = self.fields.iter().flatten().map(|(column, _)| *column);
        let state = self.state_column.filter(|&column| column < self.table.width());
        self.keys.iter().copied().chain(state).chain(fields).collect()
    }

    /// A row with no state is in state 1.
    fn state(&self, row: &Row) -> Result<u8> {
        let word = match self.state_column {
            Some(column) if row.padded_len() > self.keys.len() => row.get(column),
            _ => return Ok(self.fields.iter().all(Option::is_none).into()),
        };
        let (known, word) = (&self.state_names, word.strip_prefix('\'').unwrap_or(word));
        let number = || whole_number(word.strip_suffix(".0").unwrap_or(word)).map(|number| number as usize);
        let exact = known.iter().position(|name| name == word);
        let named = exact.or_else(|| known.iter().position(|name| name.eq_ignore_ascii_case(word)));
        let state = named.or_else(number).ok_or_else(|| {
            let help = did_you_mean(word, known).unwrap_or(format!("its states are {}", listed(known)));
            Error::input(format!("{} is not a state of {}", quoted(word), self.rule)).help(help)
        })?;
        check_state(state, self.rule).map(|()| state as u8)
    }

    fn conflict(&self, row: &Row, what: &str) -> Error {
        let name = self.keys.iter().map(|&column| row.get(column)).join(", ");
        Error::input(format!("an earlier row gives {} another {what}", quoted(&name))).help("keep one of the two rows")
    }

    fn put(&mut self, cell: usize, row: &Row) -> Result<()> {
        let state = self.state(row)?;
        ensure!(self.states[cell].replace(state).is_none_or(|earlier| earlier == state), self.conflict(row, "state"));
        let mut differs = false;
        for (column, values) in self.fields.iter_mut().flatten() {
            let value = self.numbers.read(row, *column)? as f32;
            let earlier = std::mem::replace(&mut values[cell], value);
            differs |= !earlier.is_nan() && earlier != value;
        }
        if differs { Err(self.conflict(row, "value of a field")) } else { Ok(()) }
    }

    /// A cell with no row is in state 0. `name` describes a cell for an error message.
    fn finish(self, grid: &Grid, rows: usize, name: impl Fn(usize) -> String) -> Result<Pattern> {
        let missing = |(_, values): &(usize, Vec<f32>)| values.iter().position(|value| value.is_nan());
        if let Some(cell) = self.fields.iter().flatten().find_map(missing).map(name) {
            bail!("{cell} has no value, and a table with fields needs one for each");
        }
        let states: Vec<_> = self.states.iter().map(|state| state.unwrap_or(0)).collect();
        let mut pattern = Pattern::empty(self.rule.clone(), grid.clone());
        let format = if grid.is_graph() { "table of nodes" } else { "table of cells" };
        pattern.notes.readings.push(self.table.reading(format, rows, &self.used()));
        pattern.world.needs_start = self.state_column.is_none() && self.fields.iter().any(Option::is_some);
        pattern.world.fields = self.fields.into_iter().map(|field| field.map(|(_, values)| Arc::new(values))).collect();
        Ok(pattern.with_states(CellStates::from_array(grid, self.rule.planes(), &states)))
    }
}

/// Finds a graph's nodes by name: by an exact match, or else by a normalised one.
struct NodeLookup<'g> {
    graph: &'g Graph,
    names: NodeNames,
    /// The first node for each of the `names`, and the later nodes whose names normalise to the same.
    firsts: Vec<usize>,
    others: Vec<usize>,
}

impl<'g> NodeLookup<'g> {
    fn new(graph: &'g Graph) -> Self {
        let mut nodes = Self { graph, names: NodeNames::default(), firsts: Vec::new(), others: Vec::new() };
        for node in 0..graph.nodes() {
            let is_new = nodes.names.number(&graph.name(node)) as usize == nodes.firsts.len();
            if is_new { &mut nodes.firsts } else { &mut nodes.others }.push(node);
        }
        nodes
    }

    /// A name that a spreadsheet would take for a formula is saved with a leading `'`.
    fn find(&self, name: &str) -> Option<usize> {
        let find = |name: &str| {
            let exact = self.others.iter().copied().find(|&node| self.graph.name(node) == name);
            exact.or_else(|| Some(self.firsts[self.names.find(name)? as usize]))
        };
        find(name).or_else(|| find(name.strip_prefix('\'')?))
    }
}

/// A list of live nodes, or a table of them.
pub(crate) fn read_nodes(bytes: &[u8], grid: &Grid, graph: &Graph, options: &ReadOptions) -> Result<Pattern> {
    let mut choices = options.choices.clone().unwrap_or_default();
    let (mut table, nodes) = (Table::read(bytes, &mut choices)?, NodeLookup::new(graph));
    choices.finish("a start takes sheet, separator and decimal")?;
    let is_single_name = |row: &Row| row.len() < 2 || nodes.find(table.text()[row.span.clone()].trim()).is_some();
    if table.sample().iter().all(is_single_name) && table.sample().iter().all(|row| row.padded_len() == row.len()) {
        table.set_separator(Separator::None)?;
    }
    let key = |row: &Row| {
        let headed = NODE_HEADINGS.iter().find_map(|heading| row.iter().position(|cell| folded(cell) == *heading));
        let beside_states =
            row.iter().position(|cell| folded(cell) == "state").filter(|&column| column > 0).map(|column| column - 1);
        headed.or(beside_states).filter(|&column| nodes.find(row.get(column)).is_none())
    };
    let above_nodes =
        table.sample().iter().take(TITLE_ROWS).take_while(|row| key(row).is_some() || nodes.find(row.get(0)).is_none());
    let header = above_nodes.enumerate().find_map(|(index, row)| Some((index, key(row)?, row.padded_len())));
    let key = header.map_or(0, |(header, key, width)| {
        table.set_header(header);
        key + table.headings().len() - width
    });
    let rule = options.rule.clone().unwrap_or_default();
    let find = |row: &Row| {
        nodes.find(row.get(key)).ok_or_else(|| {
            let line = &table.text()[row.span.clone()];
            let cause = if ["x =", "x=", "[M2]"].iter().any(|start| line.starts_with(start)) {
                "a pattern of squares cannot go on a graph".into()
            } else {
                format!("the graph has no node {}", quoted(row.get(key)))
            };
            let help = "on a graph, a start lists live nodes, or is a table with the header node,state";
            table.error(row, cause).help(help)
        })
    };
    table.sampled_data().first().map(find).transpose()?;
    let mut cell_values = CellValues::new(&table, &rule, vec![key], graph.nodes(), options.budget())?;
    let mut rows = table.rows();
    while let Some(row) = rows.next()? {
        if table.headings().is_empty() && row.len() > 2 {
            return Err(table.error(row, format!("this row has {} columns, where there should be 2", row.len())));
        }
        cell_values.put(find(row)?, row).map_err(|error| table.at(row, error))?;
    }
    cell_values.finish(grid, rows.count(), |node| format!("the node {}", quoted(&graph.name(node))))
}

/// The row that has the headings `x` and `y`, with `state` or with nothing else.
fn cell_table_header(table: &Table<'_>) -> Option<usize> {
    table.sample().iter().take(TITLE_ROWS).position(|row| {
        let has = |heading: &str| row.iter().any(|cell| cell.eq_ignore_ascii_case(heading));
        has("x") && has("y") && (has("state") || row.iter().filter(|cell| !cell.is_empty()).count() == 2)
    })
}

pub(crate) fn is_cell_table(table: &Table<'_>) -> bool {
    cell_table_header(table).is_some()
}

/// Reads a table such as `.cells.csv`. If it has exactly the size of the grid, its coordinates may start anywhere.
pub(crate) fn read_cells(mut table: Table<'_>, options: &ReadOptions) -> Result<Pattern> {
    table.set_header(cell_table_header(&table).unwrap_or(0));
    let rule = options.rule.clone().unwrap_or_default();
    let is_axis = |(index, axis): &(usize, &&str)| *index < 2 || !rule.field_names().iter().any(|field| field == *axis);
    let axes: Vec<_> =
        AXES.iter().enumerate().take_while(is_axis).map_while(|(_, axis)| table.column(axis).ok()?).collect();
    let (mut rows, mut ends) = (table.rows(), vec![[i64::MAX, i64::MIN]; axes.len()]);
    while let Some(row) = rows.next()? {
        for ([min, max], coordinate) in ends.iter_mut().zip(coordinates(&table, row, &axes)?) {
            *min = coordinate.min(*min);
            *max = coordinate.max(*max);
        }
    }
    ensure!(rows.count() > 0 && axes.len() >= 2, "the table has no cells");
    let sides: Vec<_> = ends.iter().map(|[min, max]| (max - min + 1) as usize).collect();
    let cells = sides.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
    let is_whole = cells.is_some_and(|cells| cells <= rows.count());
    let grid = choose_grid(&rule, is_whole.then_some(&sides), options)?;
    let (lengths, mut rows) = (grid.lengths(), table.rows());
    ensure!(lengths.len() == axes.len(), "the table has {} axes, and {grid} has {}", axes.len(), lengths.len());
    if grid.size().is_none() {
        return read_unbounded(&table, &rule, grid, &axes, options.budget());
    }
    let first = |axis: usize| if lengths == sides { ends[axis][0] } else { -(lengths[axis] as i64 / 2) };
    let firsts: Vec<_> = (0..axes.len()).map(first).collect();
    let cells = lengths.iter().fold(1, |cells: usize, &side| cells.saturating_mul(side));
    let mut cell_values = CellValues::new(&table, &rule, axes.clone(), cells, options.budget())?;
    while let Some(row) = rows.next()? {
        let offsets = coordinates(&table, row, &axes)?.into_iter().zip(&firsts).map(|(at, first)| at - first);
        let add_axis = |cell, (at, &side)| (0..side as i64).contains(&at).then(|| cell * side + at as usize);
        let cell = offsets.zip(&lengths).rev().try_fold(0, add_axis);
        let outside = || Error::input(format!("this cell is outside {grid}")).help("the middle of a grid is at 0, 0");
        cell.ok_or_else(outside).and_then(|cell| cell_values.put(cell, row)).map_err(|error| table.at(row, error))?;
    }
    cell_values.finish(&grid, rows.count(), |cell| {
        let x = firsts[0] + (cell % lengths[0]) as i64;
        let y = firsts[1] + (cell / lengths[0] % lengths[1]) as i64;
        format!("the cell at x = {x}, y = {y}")
    })
}

fn coordinates(table: &Table<'_>, row: &Row, axes: &[usize]) -> Result<Vec<i64>> {
    let parse = |cell: &str| {
        let number = cell.strip_suffix(".0").unwrap_or(cell).parse::<i32>().map(i64::from);
        number.map_err(|_| table.error(row, format!("{} is not the coordinate of a cell", quoted(cell))))
    };
    axes.iter().map(|&column| parse(row.get(column))).collect()
}

/// The requested grid, or else the model's default grid, resized to the `sides` of a table that lists every cell.
fn choose_grid(rule: &Rule, sides: Option<&Vec<usize>>, options: &ReadOptions) -> Result<Grid> {
    let default = options.model_grid(rule, None)?;
    let sides = sides.filter(|sides| default.as_ref().is_none_or(|grid| grid.lengths() != **sides));
    let sides: Vec<_> = sides.into_iter().flatten().map(|&side| side as u64).collect();
    match (&options.grid, &sides[..]) {
        (Some(grid), _) => Ok(grid.clone()),
        (None, []) => Ok(default.unwrap_or_default()),
        (None, &[width, height]) => Ok(options.model_grid(rule, Size::new(width, height).ok())?.unwrap_or_default()),
        (None, sides) => Grid::solid(default.map_or(Surface::TORUS, |grid| grid.surface), sides),
    }
}

/// Reads cells on the plane or a cylinder. There are no fields, and each cell keeps the table's coordinates.
fn read_unbounded(table: &Table<'_>, rule: &Rule, grid: Grid, axes: &[usize], budget: Budget) -> Result<Pattern> {
    const BYTES_PER_CELL: u128 = 64;
    let (cell_values, mut rows) = (CellValues::new(table, rule, axes.to_vec(), 0, budget)?, table.rows());
    let mut cells = rustc_hash::FxHashMap::default();
    while let Some(row) = rows.next()? {
        let position = coordinates(table, row, axes)?;
        let state = cell_values.state(row).map_err(|error| table.at(row, error))?;
        let earlier = cells.insert([position[0], position[1]], state);
        ensure!(earlier.is_none_or(|earlier| earlier == state), table.at(row, cell_values.conflict(row, "state")));
        budget.check_pattern(BYTES_PER_CELL * cells.len() as u128)?;
    }
    cell_values.finish(&grid, rows.count(), |_| String::new())?.with_cells(cells)
}
