//! A start from a table with a row for each node of a graph or cell of a grid: its state, and the values of its fields.

use std::sync::Arc;

use ashlab_base::{Error, Result, folded, nearest, quoted};
use ashlab_grid::{CellStates, Graph, Grid, Size, Surface};
use ashlab_rule::Rule;

use crate::names::Names;
use crate::nodes::{AXES, state_names};
use crate::table::{Numbers, Row, Separator, TITLE_ROWS, Table, whole_number};
use crate::{Pattern, ReadOptions, check_state, listed};

const NODE_HEADINGS: [&str; 4] = ["node", "id", "name", "label"];

/// What the rows say, for each cell in reading order.
struct Entries<'t> {
    table: &'t Table<'t>,
    rule: &'t Rule,
    known: Vec<String>,
    /// The columns that say which node or cell a row is for.
    keys: Vec<usize>,
    state_column: Option<usize>,
    /// For each field of the model, its column and its values, if the table has them.
    fields: Vec<Option<(usize, Vec<f32>)>>,
    numbers: Numbers<'t>,
    /// `None` where there is no row.
    states: Vec<Option<u8>>,
}

impl<'t> Entries<'t> {
    fn new(
        table: &'t Table<'t>,
        rule: &'t Rule,
        keys: Vec<usize>,
        cells: usize,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (names, headings) = (rule.field_names(), table.headings());
        options.budget().check(cells as u128 * (3 + 4 * names.len() as u128), || "the start".into())?;
        let exact = |name: &String| headings.iter().position(|heading| heading == name);
        let column =
            |name: &String| exact(name).or_else(|| table.column(name).ok()?).filter(|column| !keys.contains(column));
        let fields: Vec<_> = names.iter().map(|name| Some((column(name)?, vec![f32::NAN; cells]))).collect();
        let state_column = if headings.is_empty() { Some(1) } else { table.column("state")? };
        let columns: Vec<_> = fields.iter().flatten().map(|(column, _)| *column).collect();
        let entries = Self {
            table,
            rule,
            known: state_names(rule),
            keys,
            state_column,
            fields,
            numbers: table.numbers(&columns),
            states: vec![None; cells],
        };
        // Other columns are left out, unless one may be misspelt, or nothing else would be left.
        let unused = |name: &&str| entries.used().iter().all(|&column| table.column_name(column) != *name);
        let wanted = || names.iter().map(String::as_str).chain(["state"]).filter(unused);
        for column in (0..table.width()).filter(|column| !entries.used().contains(column) && !table.is_index(*column)) {
            let heading = table.column_name(column);
            let meant = nearest(&heading, wanted()).filter(|_| !heading.starts_with("p_"));
            if meant.is_some() || headings.is_empty() || (state_column.is_none() && columns.is_empty()) {
                let error =
                    Error::input(format!("the column {} is neither `state` nor a field of {rule}", quoted(&heading)));
                return Err(meant.into_iter().fold(error, |error, meant| error.help(format!("did you mean {meant}?"))));
            }
        }
        Ok(entries)
    }

    fn used(&self) -> Vec<usize> {
        let fields = self.fields.iter().flatten().map(|(column, _)| *column);
        self.keys
            .iter()
            .copied()
            .chain(self.state_column.filter(|&column| column < self.table.width()))
            .chain(fields)
            .collect()
    }

    /// A row with no state is in state 1.
    fn state(&self, row: &Row) -> Result<u8> {
        let word = match self.state_column {
            Some(column) if row.padded_len() > self.keys.len() => row.get(column),
            _ => return Ok(self.fields.iter().all(Option::is_none).into()),
        };
        let (known, word) = (&self.known, word.strip_prefix('\'').unwrap_or(word));
        let number = || whole_number(word.strip_suffix(".0").unwrap_or(word)).map(|number| number as usize);
        let named = known
            .iter()
            .position(|name| name == word)
            .or_else(|| known.iter().position(|name| name.eq_ignore_ascii_case(word)));
        let state = named.or_else(number).ok_or_else(|| {
            let help = nearest(word, known.iter().map(String::as_str)).map(|meant| format!("did you mean {meant}?"));
            Error::input(format!("{} is not a state of {}", quoted(word), self.rule))
                .help(help.unwrap_or(format!("its states are {}", listed(known))))
        })?;
        check_state(state, self.rule).map(|()| state as u8)
    }

    fn twice(&self, row: &Row, what: &str) -> Error {
        let name = self.keys.iter().map(|&column| row.get(column)).collect::<Vec<_>>().join(", ");
        Error::input(format!("an earlier row gives {} another {what}", quoted(&name))).help("keep one of the two rows")
    }

    fn put(&mut self, cell: usize, row: &Row) -> Result<()> {
        let state = self.state(row)?;
        if self.states[cell].replace(state).is_some_and(|earlier| earlier != state) {
            return Err(self.twice(row, "state"));
        }
        let mut differs = false;
        for (column, values) in self.fields.iter_mut().flatten() {
            let value = self.numbers.read(row, *column)? as f32;
            let earlier = std::mem::replace(&mut values[cell], value);
            differs |= !earlier.is_nan() && earlier != value;
        }
        if differs { Err(self.twice(row, "value of a field")) } else { Ok(()) }
    }

    /// A cell with no row is in state 0. `name` words a cell for an error.
    fn finish(self, grid: &Grid, rows: usize, name: impl Fn(usize) -> String) -> Result<Pattern> {
        if let Some(cell) =
            self.fields.iter().flatten().find_map(|(_, values)| values.iter().position(|value| value.is_nan()))
        {
            return Err(Error::input(format!(
                "{} has no value, and a table with fields needs one for each",
                name(cell)
            )));
        }
        let states: Vec<_> = self.states.iter().map(|state| state.unwrap_or(0)).collect();
        let mut pattern = Pattern::empty(self.rule.clone(), grid.clone());
        pattern.notes.readings.push(self.table.reading(
            if grid.is_graph() { "table of nodes" } else { "table of cells" },
            rows,
            &self.used(),
        ));
        pattern.world.needs_start = self.state_column.is_none() && self.fields.iter().any(Option::is_some);
        pattern.world.fields = self.fields.into_iter().map(|field| field.map(|(_, values)| Arc::new(values))).collect();
        Ok(pattern.with_states(CellStates::from_array(grid, self.rule.planes(), &states)))
    }
}

/// Finds a graph's nodes by their names: as they are spelt, or else in a spelling that is the same name.
struct Nodes<'g> {
    graph: &'g Graph,
    names: Names,
    /// The node of each of the `names`, and any others that differ only in spelling.
    firsts: Vec<usize>,
    others: Vec<usize>,
}

impl<'g> Nodes<'g> {
    fn new(graph: &'g Graph) -> Self {
        let mut nodes = Self { graph, names: Names::default(), firsts: Vec::new(), others: Vec::new() };
        for node in 0..graph.nodes() {
            let is_new = nodes.names.number(&graph.name(node)) as usize == nodes.firsts.len();
            if is_new { &mut nodes.firsts } else { &mut nodes.others }.push(node);
        }
        nodes
    }

    /// A name that would be a formula is saved with `'` before it.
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
    let (mut table, nodes) = (Table::read(bytes, &mut choices)?, Nodes::new(graph));
    choices.finish("a start takes sheet, separator and decimal")?;
    let is_lone = |row: &Row| row.len() < 2 || nodes.find(table.text()[row.span.clone()].trim()).is_some();
    if table.sample().iter().all(is_lone) && table.sample().iter().all(|row| row.padded_len() == row.len()) {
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
    let key = above_nodes.enumerate().find_map(|(place, row)| Some((place, key(row)?, row.padded_len()))).map_or(
        0,
        |(header, key, width)| {
            table.set_header(header);
            key + table.headings().len() - width
        },
    );
    let rule = options.rule.clone().unwrap_or_default();
    let find = |row: &Row| {
        nodes.find(row.get(key)).ok_or_else(|| {
            let cause = match &table.text()[row.span.clone()] {
                line if ["x =", "x=", "[M2]"].iter().any(|start| line.starts_with(start)) => {
                    "a pattern of squares cannot go on a graph".into()
                }
                _ => format!("the graph has no node {}", quoted(row.get(key))),
            };
            table.at(
                row,
                Error::input(cause)
                    .help("on a graph, a start lists live nodes, or is a table with the header node,state"),
            )
        })
    };
    table.sampled_data().first().map(find).transpose()?;
    let (mut entries, mut rows) = (Entries::new(&table, &rule, vec![key], graph.nodes(), options)?, table.rows());
    while let Some(row) = rows.next()? {
        if table.headings().is_empty() && row.len() > 2 {
            return Err(
                table.at(row, Error::input(format!("this row has {} columns, where there should be 2", row.len())))
            );
        }
        entries.put(find(row)?, row).map_err(|error| table.at(row, error))?;
    }
    entries.finish(grid, rows.count(), |node| format!("the node {}", quoted(&graph.name(node))))
}

/// The row that has the headings `x` and `y`, with `state` or with nothing else.
fn header_of_cells(table: &Table<'_>) -> Option<usize> {
    table.sample().iter().take(TITLE_ROWS).position(|row| {
        let has = |heading: &str| row.iter().any(|cell| cell.eq_ignore_ascii_case(heading));
        has("x") && has("y") && (has("state") || row.iter().filter(|cell| !cell.is_empty()).count() == 2)
    })
}

pub(crate) fn is_of_cells(table: &Table<'_>) -> bool {
    header_of_cells(table).is_some()
}

/// The table in a file, if it is one of cells, and the choices for it are only those of any table.
pub(crate) fn chosen_cells<'a>(bytes: &'a [u8], options: &ReadOptions) -> Option<Table<'a>> {
    let mut choices = options.choices.clone()?;
    Table::read(bytes, &mut choices).ok().filter(|table| is_of_cells(table) && choices.finish("").is_ok())
}

/// A table such as `.cells.csv`. If it spans just the grid, its coordinates may start anywhere.
pub(crate) fn read_cells(mut table: Table<'_>, options: &ReadOptions) -> Result<Pattern> {
    table.set_header(header_of_cells(&table).unwrap_or(0));
    let rule = options.rule.clone().unwrap_or_default();
    let is_axis = |(place, axis): &(usize, &&str)| *place < 2 || !rule.field_names().iter().any(|field| field == *axis);
    let axes: Vec<_> =
        AXES.iter().enumerate().take_while(is_axis).map_while(|(_, axis)| table.column(axis).ok()?).collect();
    let coordinates = |row: &Row| -> Result<Vec<i64>> {
        let along = |&column: &usize| {
            let cell = row.get(column);
            let number = cell.strip_suffix(".0").unwrap_or(cell).parse::<i32>().map(i64::from);
            number.map_err(|_| table.at(row, Error::input(format!("{} is not the coordinate of a cell", quoted(cell)))))
        };
        axes.iter().map(along).collect()
    };
    let (mut rows, mut ends) = (table.rows(), vec![[i64::MAX, i64::MIN]; axes.len()]);
    while let Some(row) = rows.next()? {
        ends.iter_mut()
            .zip(coordinates(row)?)
            .for_each(|(ends, along)| *ends = [ends[0].min(along), ends[1].max(along)]);
    }
    if rows.count() == 0 || axes.len() < 2 {
        return Err(Error::input("the table has no cells"));
    }
    let sides: Vec<_> = ends.iter().map(|[least, most]| (most - least + 1) as usize).collect();
    let is_whole = sides
        .iter()
        .try_fold(1usize, |cells, &side| cells.checked_mul(side))
        .is_some_and(|cells| cells <= rows.count());
    let grid = grid_of_cells(&rule, is_whole.then_some(&sides), options)?;
    let (lengths, mut rows) = (grid.lengths(), table.rows());
    if lengths.len() != axes.len() {
        return Err(Error::input(format!("the table has {} axes, and {grid} has {}", axes.len(), lengths.len())));
    } else if grid.size().is_none() {
        return unbounded(&table, &rule, grid, &axes, coordinates, options);
    }
    let firsts: Vec<_> = if lengths == sides {
        ends.iter().map(|ends| ends[0]).collect()
    } else {
        lengths.iter().map(|&side| -(side as i64 / 2)).collect()
    };
    let mut entries = Entries::new(&table, &rule, axes.clone(), lengths.iter().product(), options)?;
    while let Some(row) = rows.next()? {
        let along = coordinates(row)?.into_iter().zip(&firsts).zip(&lengths).rev();
        let cell = along
            .map(|((along, first), &side)| (along - first, side))
            .try_fold(0, |cell, (steps, side)| (0..side as i64).contains(&steps).then(|| cell * side + steps as usize));
        let outside = || Error::input(format!("this cell is outside {grid}")).help("the middle of a grid is at 0, 0");
        cell.ok_or_else(outside).and_then(|cell| entries.put(cell, row)).map_err(|error| table.at(row, error))?;
    }
    entries.finish(&grid, rows.count(), |cell| {
        format!(
            "the cell at x = {}, y = {}",
            firsts[0] + (cell % lengths[0]) as i64,
            firsts[1] + (cell / lengths[0] % lengths[1]) as i64
        )
    })
}

/// The grid that is asked for, or else the model's own, which takes the `sides` of a table that has every cell.
fn grid_of_cells(rule: &Rule, sides: Option<&Vec<usize>>, options: &ReadOptions) -> Result<Grid> {
    let own = options.own_grid(rule, None)?;
    match (&options.grid, sides.filter(|sides| own.as_ref().is_none_or(|own| own.lengths() != **sides))) {
        (Some(grid), _) => Ok(grid.clone()),
        (None, Some(sides)) if sides.len() > 2 => Grid::solid(
            own.map_or(Surface::TORUS, |own| own.surface),
            &sides.iter().map(|&side| side as u64).collect::<Vec<_>>(),
        ),
        (None, Some(sides)) => {
            Ok(options.own_grid(rule, Size::new(sides[0] as u64, sides[1] as u64).ok())?.unwrap_or_default())
        }
        (None, None) => Ok(own.unwrap_or_default()),
    }
}

/// On the plane or a cylinder there are no fields, and each cell stays where the table says.
fn unbounded(
    table: &Table<'_>,
    rule: &Rule,
    grid: Grid,
    axes: &[usize],
    coordinates: impl Fn(&Row) -> Result<Vec<i64>>,
    options: &ReadOptions,
) -> Result<Pattern> {
    const BYTES_PER_CELL: u128 = 64;
    let (entries, mut rows) = (Entries::new(table, rule, axes.to_vec(), 0, options)?, table.rows());
    let mut cells = rustc_hash::FxHashMap::default();
    while let Some(row) = rows.next()? {
        let (along, state) = (coordinates(row)?, entries.state(row).map_err(|error| table.at(row, error))?);
        if cells.insert([along[0], along[1]], state).is_some_and(|earlier| earlier != state) {
            return Err(table.at(row, entries.twice(row, "state")));
        }
        options.budget().check_pattern(BYTES_PER_CELL * cells.len() as u128)?;
    }
    entries.finish(&grid, rows.count(), |_| String::new())?.with_cells(cells)
}
