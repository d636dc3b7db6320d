//! Building a graph from the positions of its nodes, by joining those that are within a range of each other.

use ashlab_base::{Budget, Error, Result, ensure, folded, quoted};
use ashlab_grid::{Graph, MAX_LINKS, graph_too_large};
use geographiclib_rs::{Geodesic, InverseGeodesic};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::builder::BYTES_PER_EDGE;
use super::node_names::NodeNames;
use crate::series::is_total;
use crate::table::{Row, Table, is_number};
use crate::{Choices, ReadOptions, Reading, listed};

/// The words in the headings of x and y, and whether they are longitude and latitude.
const AXES: [(&[&str], &[&str], bool); 3] = [
    (&["x"], &["y"], false),
    (&["easting"], &["northing"], false),
    (&["lon", "lng", "long", "longitude", "decimallongitude"], &["lat", "latitude", "decimallatitude"], true),
];
const NAMES: [&str; 6] = ["node", "name", "id", "sensor", "label", "station"];
const CHOICES: &str =
    "FILE:x=A,y=B or FILE:lon=A,lat=B names the columns; z=C adds a height, and names=C names the nodes";
const BYTES_PER_NODE: u128 = 200;

/// WGS 84, in metres.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const MIN_RADIUS_OF_CURVATURE: f64 = 6_335_439.0;

type Point = [f64; 3];
type Edge = [u32; 2];

/// The columns of x and y. A heading may have extra words, like `stop_lat`, if it is the only match.
fn axes(headings: &[impl AsRef<str>]) -> Option<(Vec<usize>, bool)> {
    let exact = |words: &[&str]| headings.iter().position(|heading| words.contains(&&*folded(heading.as_ref())));
    let within = |words: &[&str]| {
        let has_word = |heading: &str| {
            heading.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&&*word.to_lowercase()))
        };
        headings.iter().positions(|heading| has_word(heading.as_ref())).exactly_one().ok()
    };
    let by = |find: &dyn Fn(&[&str]) -> Option<usize>| {
        AXES.iter().find_map(|&(x, y, in_degrees)| Some((vec![find(x)?, find(y)?], in_degrees)))
    };
    by(&exact).or_else(|| by(&within)).filter(|(columns, _)| columns[0] != columns[1])
}

/// Finds the header. Returns the columns of the coordinates, and whether they are in degrees.
fn coordinates(table: &mut Table<'_>, choices: &mut Choices) -> Result<(Vec<usize>, bool)> {
    let [x, y, z, lon, lat] = ["x", "y", "z", "lon", "lat"].map(|key| choices.take(key));
    let has_numbers = |row: &Row| row.iter().filter(|cell| is_number(cell)).count() > 1;
    let is_header = |row: &Row| !has_numbers(row) && axes(&row.iter().collect::<Vec<_>>()).is_some();
    let data = table.sample().iter().position(has_numbers).unwrap_or(table.sample().len());
    let last_header = |first| (first..data).rfind(|&row| is_header(&table.sample()[row])).unwrap_or(first);
    let named = table.sample().iter().position(is_header).map(last_header);
    let commented = table.commented_header().filter(|words| axes(words).is_some());
    match (named.or(data.checked_sub(1)), commented) {
        (Some(header), _) => table.set_header(header),
        (None, Some(headings)) => table.set_headings(headings),
        (None, None) => {}
    }
    let chosen = |names: [&String; 2]| names.iter().map(|name| table.chosen_column(name)).collect::<Result<Vec<_>>>();
    let (mut columns, in_degrees) = match (&x, &y, &lon, &lat) {
        (Some(x), Some(y), None, None) => (chosen([x, y])?, false),
        (None, None, Some(lon), Some(lat)) => (chosen([lon, lat])?, true),
        (None, None, None, None) if table.headings().is_empty() && table.width() == 2 => (vec![0, 1], false),
        (None, None, None, None) => axes(table.headings()).ok_or_else(|| {
            let found = match table.headings() {
                [] => "without a header, each row must be just x and y".into(),
                headings => format!("the columns are {}", listed(headings)),
            };
            Error::input("there are no columns called x and y, or lon and lat").help(found).help(CHOICES)
        })?,
        _ => return Err(Error::input("a place needs both x and y, or both lon and lat").help(CHOICES)),
    };
    ensure!(z.is_none() || !in_degrees, Error::unsupported("distances on the globe are along its surface, with no z"));
    columns.extend(z.map(|z| table.chosen_column(&z)).transpose()?);
    Ok((columns, in_degrees))
}

pub(crate) fn read(
    bytes: &[u8],
    graph_name: String,
    range: f64,
    mut choices: Choices,
    options: &ReadOptions,
) -> Result<(Graph, Reading)> {
    let mut table = Table::read(bytes, &mut choices)?;
    let is_chosen = choices.pairs.iter().any(|(key, _)| key == "x");
    let (columns, in_degrees) = coordinates(&mut table, &mut choices)?;
    let named = match choices.take("names").as_deref() {
        Some("none") => None,
        Some(heading) => Some(table.chosen_column(heading)?),
        None => NAMES.iter().find_map(|name| table.column(name).ok()?),
    };
    choices.finish(CHOICES)?;
    let (numbers, mut rows) = (table.numbers(&columns), table.rows());
    let (mut names, mut points) = (NodeNames::default(), Vec::new());
    while let Some(row) = rows.next()? {
        let mut point = [0.0; 3];
        for (value, &column) in point.iter_mut().zip(&columns) {
            *value = numbers.read(row, column)?;
        }
        let name = named.map(|column| row.get(column));
        let is_off_globe = in_degrees && (point[0].abs() > 360.0 || point[1].abs() > 90.0);
        if is_total(row.get(0)) || name.is_some_and(is_total) {
            return Err(table.error(row, "this row sums up the others").help("remove it"));
        } else if is_off_globe || point.iter().any(|value| value.is_nan()) {
            return Err(table.error(row, "this node has no valid place"));
        } else if let Some(name) = name.filter(|name| name.is_empty() || names.number(name) as usize != points.len()) {
            let help = "FILE:names=COLUMN takes the names from another column, and names=none numbers the nodes";
            return Err(table.error(row, format!("the name {} is empty, or there twice", quoted(name))).help(help));
        }
        points.push(point);
        options.budget().check(BYTES_PER_NODE * points.len() as u128, || "the graph".into())?;
    }
    ensure!(!points.is_empty(), "there are no nodes below the header");
    if !in_degrees && !is_chosen {
        reject_degrees(&points, range)?;
    }
    // Rounding must not separate nodes that are exactly the range apart.
    let range = range * (1.0 + 1e-9);
    let budget = options.budget();
    let edges = match in_degrees {
        true => geodesic_pairs(&points, range, budget)?,
        false => near_pairs(&points, range, |_, _| true, budget)?,
    };
    let graph = Graph::new(graph_name, points.len(), names.into_vec(), &edges, false)?;
    let drawn = if in_degrees { projected(&points) } else { points.iter().map(|&[x, y, _]| [x, -y]).collect() };
    graph.layout.get_or_init(|| Graph::fitted(&drawn));
    let mut reading = table.reading("positions", points.len(), &named.into_iter().chain(columns).collect::<Vec<_>>());
    reading.notes.extend(in_degrees.then(|| "distances in metres on the globe".into()));
    Ok((graph, reading))
}

/// A GIS calls longitude and latitude X and Y. A range in metres would then join every node to every other.
fn reject_degrees(points: &[Point], range: f64) -> Result<()> {
    let fits = points.iter().all(|&[x, y, _]| x.abs().max(y.abs()) <= 180.0 && x.abs().min(y.abs()) <= 90.0);
    let reach = points.iter().map(|point| distance(point, &points[0])).fold(0.0, f64::max);
    if fits && range >= 10.0 && range >= 2.0 * reach && points.iter().flatten().any(|value| value.fract() != 0.0) {
        return Err(Error::input("x and y look like degrees, and the range like metres").help(CHOICES));
    }
    Ok(())
}

fn distance(one: &Point, other: &Point) -> f64 {
    one.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The pairs within `range` in a straight line that pass `is_near`. Only nodes in adjacent cubes are compared.
fn near_pairs(points: &[Point], range: f64, is_near: impl Fn(Edge, f64) -> bool, budget: Budget) -> Result<Vec<Edge>> {
    let (mut cubes, mut edges) = (FxHashMap::<[i64; 3], Vec<u32>>::default(), Vec::new());
    let depth = i64::from(points.iter().any(|point| point[2] != 0.0));
    for (node, point) in (0..).zip(points) {
        let [x, y, z] = point.map(|value| (value / range).floor().clamp(-1e18, 1e18) as i64);
        let around = (-1..=1)
            .flat_map(|dx| (-1..=1).flat_map(move |dy| (-depth..=depth).map(move |dz| [x + dx, y + dy, z + dz])));
        let is_within = |&pair: &Edge| {
            let apart = distance(&points[pair[0] as usize], point);
            apart <= range && is_near(pair, apart)
        };
        let candidates = around.filter_map(|cube| cubes.get(&cube)).flatten();
        edges.extend(candidates.map(|&other| [other, node]).filter(is_within));
        cubes.entry([x, y, z]).or_default().push(node);
        budget.check(BYTES_PER_EDGE * edges.len() as u128, || "the graph".into())?;
        ensure!(edges.len() <= MAX_LINKS / 2, graph_too_large());
    }
    Ok(edges)
}

/// A path over the surface is no shorter than the chord, and no longer than the arc at the globe's smallest radius of
/// curvature. The geodesic is computed only for pairs that those bounds do not decide.
fn geodesic_pairs(points: &[Point], range: f64, budget: Budget) -> Result<Vec<Edge>> {
    let in_space = |&[lon, lat, _]: &Point| {
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (libm::sincos(lon.to_radians()), libm::sincos(lat.to_radians()));
        let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
        let normal = EQUATORIAL_RADIUS / (1.0 - eccentricity_squared * sin_lat * sin_lat).sqrt();
        [normal * cos_lat * cos_lon, normal * cos_lat * sin_lon, normal * (1.0 - eccentricity_squared) * sin_lat]
    };
    let (globe, diameter) = (Geodesic::wgs84(), 2.0 * MIN_RADIUS_OF_CURVATURE);
    let surely_within = diameter * libm::sin((range / diameter).min(1.0));
    let is_near = |pair: Edge, chord: f64| {
        let [one, other] = pair.map(|node| points[node as usize]);
        chord <= surely_within || InverseGeodesic::<f64>::inverse(&globe, one[1], one[0], other[1], other[0]) <= range
    };
    near_pairs(&points.iter().map(in_space).collect::<Vec<_>>(), range, is_near, budget)
}

/// A map with north at the top, cut along the widest stretch of longitude that has no node.
fn projected(points: &[Point]) -> Vec<[f64; 2]> {
    let mut longitudes: Vec<_> = points.iter().map(|at| at[0].rem_euclid(360.0)).sorted_by(f64::total_cmp).collect();
    longitudes.push(longitudes[0] + 360.0);
    let widest = longitudes.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let cut = widest.map_or(180.0, |pair| pair[0].midpoint(pair[1]));
    let narrowing = libm::cos((points.iter().map(|point| point[1]).sum::<f64>() / points.len() as f64).to_radians());
    points.iter().map(|&[lon, lat, _]| [(lon - cut).rem_euclid(360.0) * narrowing, -lat]).collect()
}
