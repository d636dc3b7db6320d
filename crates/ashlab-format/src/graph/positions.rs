//! A graph from the places of its nodes, in which those within a range of each other are joined.

use ashlab_base::{Error, Result, folded, quoted};
use ashlab_grid::{Graph, MAX_LINKS, graph_too_large};
use geographiclib_rs::{Geodesic, InverseGeodesic};
use rustc_hash::FxHashMap;

use super::builder::BYTES_PER_EDGE;
use crate::names::Names;
use crate::place::Choices;
use crate::series::is_sum;
use crate::table::{Row, Table, is_number};
use crate::{ReadOptions, Reading, listed};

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

type Place = [f64; 3];

/// The columns of x and y among these headings. One may have further words, as `stop_lat` does, if no other is like it.
fn axes(headings: &[&str]) -> Option<(Vec<usize>, bool)> {
    let exact = |words: &[&str]| headings.iter().position(|heading| words.contains(&&*folded(heading)));
    let within = |words: &[&str]| {
        let has_word = |heading: &str| {
            heading.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&&*word.to_lowercase()))
        };
        let mut found = (0..headings.len()).filter(|&column| has_word(headings[column]));
        found.next().filter(|_| found.next().is_none())
    };
    let by = |find: &dyn Fn(&[&str]) -> Option<usize>| {
        AXES.iter().find_map(|&(x, y, in_degrees)| Some((vec![find(x)?, find(y)?], in_degrees)))
    };
    by(&exact).or_else(|| by(&within)).filter(|(columns, _)| columns[0] != columns[1])
}

/// Finds the header, and gives the columns of the coordinates, and whether they are in degrees.
fn coordinates(table: &mut Table<'_>, choices: &mut Choices) -> Result<(Vec<usize>, bool)> {
    let [x, y, z, lon, lat] = ["x", "y", "z", "lon", "lat"].map(|key| choices.take(key));
    let has_numbers = |row: &Row| row.iter().filter(|cell| is_number(cell)).count() > 1;
    let is_header = |row: &Row| !has_numbers(row) && axes(&row.iter().collect::<Vec<_>>()).is_some();
    let data = table.sample().iter().position(has_numbers).unwrap_or(table.sample().len());
    let named = table
        .sample()
        .iter()
        .position(is_header)
        .map(|first| (first..data).rfind(|&row| is_header(&table.sample()[row])).unwrap_or(first));
    let commented =
        table.commented_header().filter(|words| axes(&words.iter().map(String::as_str).collect::<Vec<_>>()).is_some());
    match (named.or(data.checked_sub(1)), commented) {
        (Some(header), _) => table.set_header(header),
        (None, Some(headings)) => table.set_headings(headings),
        (None, None) => {}
    }
    let chosen =
        |names: [&String; 2]| names.into_iter().map(|name| table.chosen_column(name)).collect::<Result<Vec<_>>>();
    let (mut columns, in_degrees) = match (&x, &y, &lon, &lat) {
        (Some(x), Some(y), None, None) => (chosen([x, y])?, false),
        (None, None, Some(lon), Some(lat)) => (chosen([lon, lat])?, true),
        (None, None, None, None) if table.headings().is_empty() && table.width() == 2 => (vec![0, 1], false),
        (None, None, None, None) => {
            axes(&table.headings().iter().map(String::as_str).collect::<Vec<_>>()).ok_or_else(|| {
                let found = if table.headings().is_empty() {
                    "without a header, each row must be just x and y".into()
                } else {
                    format!("the columns are {}", listed(table.headings()))
                };
                Error::input("there are no columns called x and y, or lon and lat").help(found).help(CHOICES)
            })?
        }
        _ => return Err(Error::input("a place needs both x and y, or both lon and lat").help(CHOICES)),
    };
    match z {
        Some(_) if in_degrees => {
            return Err(Error::unsupported("distances on the globe are along its surface, with no z"));
        }
        Some(z) => columns.push(table.chosen_column(&z)?),
        None => {}
    }
    Ok((columns, in_degrees))
}

pub(crate) fn read(
    bytes: &[u8],
    spelling: String,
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
    let (numbers, mut rows, mut names, mut places) =
        (table.numbers(&columns), table.rows(), Names::default(), Vec::new());
    while let Some(row) = rows.next()? {
        let mut place = [0.0; 3];
        place
            .iter_mut()
            .zip(&columns)
            .try_for_each(|(along, &column)| numbers.read(row, column).map(|number| *along = number))?;
        let name = named.map(|column| row.get(column));
        let fault = if is_sum(row.get(0)) || name.is_some_and(is_sum) {
            Error::input("this row sums up the others").help("remove it")
        } else if place.iter().any(|along| along.is_nan())
            || (in_degrees && (place[0].abs() > 360.0 || place[1].abs() > 90.0))
        {
            Error::input("this node has no valid place")
        } else if let Some(name) = name.filter(|name| name.is_empty() || names.number(name) as usize != places.len()) {
            let help = "FILE:names=COLUMN takes the names from another column, and names=none numbers the nodes";
            Error::input(format!("the name {} is empty, or there twice", quoted(name))).help(help)
        } else {
            places.push(place);
            options.budget().check(BYTES_PER_NODE * places.len() as u128, || "the graph".into())?;
            continue;
        };
        return Err(table.at(row, fault));
    }
    if places.is_empty() {
        return Err(Error::input("there are no nodes below the header"));
    } else if !in_degrees && !is_chosen {
        refuse_degrees(&places, range)?;
    }
    // Rounding must not part nodes that are just the range apart.
    let range = range * (1.0 + 1e-9);
    let edges = if in_degrees {
        on_the_globe(&places, range, options)?
    } else {
        near_pairs(&places, range, |_, _| true, options)?
    };
    let graph = Graph::new(spelling, places.len(), names.into_vec(), &edges, false)?;
    let drawn = if in_degrees { projected(&places) } else { places.iter().map(|&[x, y, _]| [x, -y]).collect() };
    graph.layout.get_or_init(|| Graph::fitted(&drawn));
    let mut reading = table.reading("positions", places.len(), &named.into_iter().chain(columns).collect::<Vec<_>>());
    reading.notes.extend(in_degrees.then(|| "distances in metres on the globe".into()));
    Ok((graph, reading))
}

/// A GIS calls longitude and latitude X and Y. A range in metres would then join every node to every other.
fn refuse_degrees(places: &[Place], range: f64) -> Result<()> {
    let fits = places.iter().all(|&[x, y, _]| x.abs().max(y.abs()) <= 180.0 && x.abs().min(y.abs()) <= 90.0);
    let reach = places.iter().map(|place| distance(place, &places[0])).fold(0.0, f64::max);
    if fits && range >= 10.0 && range >= 2.0 * reach && places.iter().flatten().any(|along| along.fract() != 0.0) {
        return Err(Error::input("x and y look like degrees, and the range like metres").help(CHOICES));
    }
    Ok(())
}

fn distance(one: &Place, other: &Place) -> f64 {
    one.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The pairs whose straight distance is within `range`, and that pass `is_near`. Each node is compared only with those in the
/// cubes of that side around it.
fn near_pairs(
    places: &[Place],
    range: f64,
    is_near: impl Fn([u32; 2], f64) -> bool,
    options: &ReadOptions,
) -> Result<Vec<[u32; 2]>> {
    let (mut cubes, mut edges) = (FxHashMap::<[i64; 3], Vec<u32>>::default(), Vec::new());
    let depth = i64::from(places.iter().any(|place| place[2] != 0.0));
    for (node, place) in (0..).zip(places) {
        let [x, y, z] = place.map(|along| (along / range).floor().clamp(-1e18, 1e18) as i64);
        let around = (-1..=1)
            .flat_map(|dx| (-1..=1).flat_map(move |dy| (-depth..=depth).map(move |dz| [x + dx, y + dy, z + dz])));
        let is_within = |&pair: &[u32; 2]| {
            Some(distance(&places[pair[0] as usize], place)).is_some_and(|apart| apart <= range && is_near(pair, apart))
        };
        edges
            .extend(around.filter_map(|cube| cubes.get(&cube)).flatten().map(|&other| [other, node]).filter(is_within));
        cubes.entry([x, y, z]).or_default().push(node);
        options.budget().check(BYTES_PER_EDGE * edges.len() as u128, || "the graph".into())?;
        if edges.len() > MAX_LINKS / 2 {
            return Err(graph_too_large());
        }
    }
    Ok(edges)
}

/// A way over the surface is no shorter than the chord, and no longer than the arc of the tightest circle that fits the
/// globe. Only a pair between those bounds needs its geodesic.
fn on_the_globe(places: &[Place], range: f64, options: &ReadOptions) -> Result<Vec<[u32; 2]>> {
    let in_space = |&[lon, lat, _]: &Place| {
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (libm::sincos(lon.to_radians()), libm::sincos(lat.to_radians()));
        let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
        let normal = EQUATORIAL_RADIUS / (1.0 - eccentricity_squared * sin_lat * sin_lat).sqrt();
        [normal * cos_lat * cos_lon, normal * cos_lat * sin_lon, normal * (1.0 - eccentricity_squared) * sin_lat]
    };
    let (globe, diameter) = (Geodesic::wgs84(), 2.0 * MIN_RADIUS_OF_CURVATURE);
    let surely_within = diameter * libm::sin((range / diameter).min(1.0));
    let is_near = |pair: [u32; 2], chord: f64| {
        let [one, other] = pair.map(|node| places[node as usize]);
        chord <= surely_within || InverseGeodesic::<f64>::inverse(&globe, one[1], one[0], other[1], other[0]) <= range
    };
    near_pairs(&places.iter().map(in_space).collect::<Vec<_>>(), range, is_near, options)
}

/// A map with north at the top, cut along the widest stretch of longitude that has no node.
fn projected(places: &[Place]) -> Vec<[f64; 2]> {
    let mut longitudes: Vec<_> = places.iter().map(|place| place[0].rem_euclid(360.0)).collect();
    longitudes.sort_unstable_by(f64::total_cmp);
    longitudes.push(longitudes[0] + 360.0);
    let widest = longitudes.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let cut = widest.map_or(180.0, |pair| pair[0].midpoint(pair[1]));
    let narrowing = libm::cos((places.iter().map(|place| place[1]).sum::<f64>() / places.len() as f64).to_radians());
    places.iter().map(|&[lon, lat, _]| [(lon - cut).rem_euclid(360.0) * narrowing, -lat]).collect()
}
