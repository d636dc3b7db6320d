//! The soups of Catagolue, which apgsearch makes from the SHA-256 hash of an id: a root, and then the soup's number.

use ashlab_base::Result;
use itertools::iproduct;
use sha2::{Digest, Sha256};

use crate::{Pattern, ReadOptions};

type Cell = [i32; 2];

/// The last coordinate of the 16×16 cells that a hash gives.
const LAST: i32 = 15;

/// The live cells of a soup, perhaps with repeats. It is none if `symmetry` is not one of Catagolue's names.
pub fn catagolue_soup(symmetry: &str, id: &str) -> Option<Vec<Cell>> {
    let hash = Sha256::digest(id);
    // A row is a big-endian number, whose lowest bit is on the left.
    let in_rows = |width: i32| -> Vec<Cell> {
        let is_alive = |&[x, y]: &Cell| hash[((y + 1) * width / 8 - 1 - x / 8) as usize] >> (x % 8) & 1 == 1;
        iproduct!(0..256 / width, 0..width).map(|(y, x)| [x, y]).filter(is_alive).collect()
    };
    let image = |cells: &[Cell], map: &dyn Fn(Cell) -> Cell| cells.iter().copied().map(map).collect::<Vec<_>>();
    let square = in_rows(16);
    let transposed = image(&square, &|[x, y]| [LAST - y, LAST - x]);
    // One triangle of the square, with its reflection in the rising diagonal.
    let [upper, lower] = [-1, 1].map(|side| {
        let half = square.iter().filter(|[x, y]| (x + y - LAST) * side >= 0);
        half.flat_map(|&[x, y]| [[x, y], [LAST - y, LAST - x]]).collect::<Vec<_>>()
    });
    // The axes of a reflection pass through the last column and the first row or, with a gap of 1, beside them.
    let above = |cells: &[Cell], gap: i32| image(cells, &|[x, y]| [x, -y - gap]);
    let beside = |cells: &[Cell], gap: i32| image(cells, &|[x, y]| [2 * LAST + gap - x, y]);
    let halves = |own: &[Cell], [across, down]: Cell| [own.into(), above(&beside(own, across), down)].concat();
    let quarters = |own: &[Cell], other: &[Cell], gaps: Cell| {
        [halves(own, gaps), above(other, gaps[1]), beside(other, gaps[0])].concat()
    };
    let with_gutter = |skew: i32| [square.clone(), image(&above(&square, 2), &|[x, y]| [x + skew, y])].concat();
    let thirds = |cells: Vec<Cell>| -> Vec<Cell> {
        let centred = image(&cells, &|[x, y]| [x - LAST, y]);
        centred.into_iter().flat_map(|[x, y]| [[x, y], [-y, x - y], [y - x, -x]]).collect()
    };
    // apgsearch moves this half off its mirror, so that only the rotations are left. ashlab's own ids do not.
    let shift = if id.starts_with("seed") { 0 } else { 8 };
    let mirrored = image(&upper, &|[x, y]| [x + shift, y + shift]);
    Some(match symmetry {
        "C1" => square,
        "C2_1" => halves(&square, [0, 0]),
        "C2_2" => halves(if id.starts_with("l_") { &square } else { &transposed }, [1, 0]),
        "C2_4" => halves(&square, [1, 1]),
        "C4_1" => quarters(&square, &transposed, [0, 0]),
        "C4_4" => quarters(&square, &transposed, [1, 1]),
        "D2_+1" => [above(&square, 0), square].concat(),
        "D2_+2" => [above(&square, 1), square].concat(),
        "D2_+1_gO1s0" => with_gutter(0),
        "D2_+1_gO1s1" => with_gutter(1),
        "D2_+1_gO1s2" => with_gutter(2),
        "D2_x" => upper,
        "D2_xo" => above(&upper, 0),
        "D4_+1" => quarters(&square, &square, [0, 0]),
        "D4_+2" => quarters(&square, &square, [1, 0]),
        "D4_+4" => quarters(&square, &square, [1, 1]),
        "D4_x1" => quarters(&upper, &lower, [0, 0]),
        "D4_x4" => quarters(&upper, &lower, [1, 1]),
        "D8_1" => quarters(&upper, &upper, [0, 0]),
        "D8_4" => quarters(&upper, &upper, [1, 1]),
        "C3_1" => thirds(image(&square, &|[x, y]| [x + 8, y + 8])),
        "C6" => thirds(halves(&square, [0, 0])),
        "D6_1" => thirds(mirrored),
        "D6_1o" => thirds(above(&upper, 0)),
        "D12" => thirds(mirrored).into_iter().flat_map(|[x, y]| [[x, y], [-x, -y]]).collect(),
        "8x32" => in_rows(32),
        "4x64" => in_rows(64),
        "2x128" => in_rows(128),
        "1x256" => in_rows(256),
        _ => return None,
    })
}

/// The soup that `name` stands for, if it does: `k_abc12`, `D8_1/k_abc12`, `C1/k_abc12/b36s23`, or Catagolue's link.
pub(crate) fn read(name: &str, options: &ReadOptions) -> Option<Result<Pattern>> {
    let path = name.split_once("hashsoup/").map_or(name, |(_, path)| path).replace("%2B", "+");
    let (symmetry, id, rule) = match path.splitn(3, '/').collect::<Vec<_>>()[..] {
        [id] if matches!(id.as_bytes(), [b'k'..=b'n', b'_', ..]) => ("C1", id, "Life"),
        [symmetry, id] => (symmetry, id, "Life"),
        [symmetry, id, rule] => (symmetry, id, rule),
        _ => return None,
    };
    let is_id = id.ends_with(|last: char| last.is_ascii_digit()) && is_root(id);
    let cells = catagolue_soup(symmetry, id).filter(|_| is_id)?;
    let pattern = || {
        let mut own = ReadOptions {
            rule: options.rule.clone(),
            rule_folders: options.rule_folders.clone(),
            ..ReadOptions::default()
        };
        if own.rule.is_none() {
            own.set_rule(rule)?;
        }
        let soup = own.blank()?.with_cells(cells.into_iter().map(|cell| (cell.map(i64::from), 1)))?;
        options.apply_to(&soup.or_named(&format!("{symmetry}/{id}")))
    };
    Some(pattern())
}

/// Whether the ids that start with this text can be read back.
pub fn is_root(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
