//! Finds the fixed points of a map and their stability, in floating point.

/// Roots of one variable that are closer than a step may be missed.
const STEPS: u32 = 20_000;

const TINY: f64 = 1e-12;

/// The point between `low` and `high` at which `is_beyond` starts to hold.
fn bisect(mut low: f64, mut high: f64, is_beyond: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..60 {
        let middle = low.midpoint(high);
        if is_beyond(middle) { high = middle } else { low = middle }
    }
    low.midpoint(high)
}

fn grid() -> impl Iterator<Item = f64> {
    (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS))
}

pub(super) fn slope(map: impl Fn(f64) -> f64, at: f64) -> f64 {
    (map(at + 1e-6) - map(at - 1e-6)) / 2e-6
}

/// The fixed points from 0 to 1, where `excess` is the map minus the identity. None if every point is fixed.
pub(super) fn of_one(excess: impl Fn(f64) -> f64) -> Option<Vec<f64>> {
    let samples: Vec<_> = grid().map(|at| (at, excess(at))).collect();
    let exact = samples.chunk_by(|a, b| a.1 == 0.0 && b.1 == 0.0).filter(|run| run[0].1 == 0.0);
    // Where the map coincides with the diagonal, a run of samples counts as one point.
    let middle = |run: &[(f64, f64)]| {
        run.iter().map(|sample| sample.0).find(|&at| at == 0.0 || at == 1.0).unwrap_or(run[run.len() / 2].0)
    };
    let crossings = samples.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0);
    let crossings = crossings.map(|pair| bisect(pair[0].0, pair[1].0, |at| excess(at) * pair[1].1 > 0.0));
    let mut roots: Vec<_> = exact.map(middle).chain(crossings).collect();
    roots.sort_by(f64::total_cmp);
    samples.iter().any(|sample| sample.1 != 0.0).then_some(roots)
}

/// Whether points on both sides of a fixed point move towards it.
pub(super) fn attracts(excess: impl Fn(f64) -> f64, at: f64) -> bool {
    match (1.0 + slope(&excess, at)).abs() {
        size if (size - 1.0).abs() > 1e-5 => size < 1.0,
        _ => [-1e-3, 1e-3].into_iter().filter(|offset| (0.0..=1.0).contains(&(at + offset))).all(|offset| {
            let first = excess(at + offset);
            (first + excess(at + offset + first)) * offset < 0.0
        }),
    }
}

/// Where a map from 0 to 1 is highest.
pub(super) fn peak(map: impl Fn(f64) -> f64) -> f64 {
    let best = grid().fold(0.0, |best, at| if map(at) > map(best) { at } else { best });
    let step = 1.0 / f64::from(STEPS);
    // Where the top is flat to the last digit, the peak is its middle.
    let top: Vec<_> = grid().filter(|&at| map(at) >= map(best) - 1e-13).collect();
    match top.len() {
        _ if best == 0.0 => 0.0,
        _ if top.last() == Some(&1.0) => 1.0,
        3.. if top[top.len() - 1] - top[0] < top.len() as f64 * step => top[0].midpoint(top[top.len() - 1]),
        _ => bisect(best - step, best + step, |at| slope(&map, at) < 0.0),
    }
}

type Matrix = Vec<Vec<f64>>;

fn jacobian(map: &impl Fn(&[f64]) -> Vec<f64>, at: &[f64]) -> Matrix {
    let moved = |axis: usize, by: f64| {
        map(&at.iter().enumerate().map(|(own, along)| along + by * f64::from(own == axis)).collect::<Vec<_>>())
    };
    let slopes = |axis| moved(axis, 1e-6).iter().zip(moved(axis, -1e-6)).map(|(up, down)| (up - down) / 2e-6).collect();
    let columns: Matrix = (0..at.len()).map(slopes).collect();
    (0..at.len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

/// Gauss-Jordan elimination, on rows that end in the right-hand side.
fn solve(mut rows: Matrix) -> Vec<f64> {
    for column in 0..rows.len() {
        let size = |row: usize| rows[row][column].abs();
        let best = (column..rows.len()).max_by(|&a, &b| size(a).total_cmp(&size(b))).unwrap_or(column);
        rows.swap(column, best);
        let pivot: Vec<_> = rows[column].iter().map(|entry| entry / rows[column][column]).collect();
        for (number, row) in rows.iter_mut().enumerate() {
            let factor = if number == column { row[column] - 1.0 } else { row[column] };
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    rows.iter().map(|row| row[row.len() - 1]).collect()
}

/// The fixed points that Newton's method reaches from a lattice of starts, for shares that add up to at most 1.
pub(super) fn of_many(map: impl Fn(&[f64]) -> Vec<f64>, shares: usize) -> Vec<Vec<f64>> {
    let parts = [40usize, 24, 12, 8, 6][shares - 1];
    let start = |number: usize| {
        let share = |axis| (number / (parts + 1).pow(axis) % (parts + 1)) as f64 / parts as f64;
        (0..shares as u32).map(share).collect::<Vec<_>>()
    };
    let is_possible =
        |at: &[f64], slack: f64| at.iter().all(|&share| share >= -slack) && at.iter().sum::<f64>() <= 1.0 + slack;
    let mut roots: Vec<Vec<f64>> = Vec::new();
    for mut at in (0..(parts + 1).pow(shares as u32)).map(start).filter(|at| is_possible(at, TINY)) {
        for _ in 0..40 {
            let excess: Vec<_> = map(&at).iter().zip(&at).map(|(next, own)| next - own).collect();
            if excess.iter().all(|excess| excess.abs() < TINY) {
                let is_known = roots.iter().any(|root| root.iter().zip(&at).all(|(a, b)| (a - b).abs() < 1e-4));
                if is_possible(&at, 1e-9) && !is_known {
                    roots.push(at.iter().map(|&share| if share < 1e-9 { 0.0 } else { share }).collect());
                }
                break;
            } else if !is_possible(&at, 0.5) {
                break;
            }
            let mut rows = jacobian(&map, &at);
            rows.iter_mut().enumerate().for_each(|(number, row)| row[number] -= 1.0);
            rows.iter_mut().zip(excess).for_each(|(row, excess)| row.push(excess));
            at.iter_mut().zip(solve(rows)).for_each(|(share, step)| *share -= step);
        }
    }
    roots.sort_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum()));
    roots
}

/// The factor by which a small deviation grows in a generation, in the long run: the Jacobian's spectral radius.
pub(super) fn growth(map: impl Fn(&[f64]) -> Vec<f64>, at: &[f64]) -> f64 {
    let (mut power, mut logarithm) = (jacobian(&map, at), 0.0);
    for squarings in 0..40 {
        let norm = power.iter().flatten().fold(0f64, |max, entry| max.max(entry.abs()));
        if norm < 1e-9 {
            return 0.0;
        }
        logarithm += libm::log(norm) / 2f64.powi(squarings);
        let product = |row: &Vec<f64>| {
            (0..at.len()).map(|column| row.iter().zip(&power).map(|(a, b)| a / norm * b[column] / norm).sum()).collect()
        };
        power = power.iter().map(product).collect();
    }
    libm::exp(logarithm)
}
