//! A graph, laid out by springs.

use ashlab_grid::{Graph, Grid};
use fjadra::{Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};

use super::{Canvas, DRAWING_SIDE, LINES, Paints, Subject};
use crate::Pattern;

/// A larger graph has its nodes on a spiral, in order, and no edges drawn.
const MAX_SPRUNG_NODES: usize = 5000;
const MAX_SPRUNG_LINKS: usize = 100_000;

const FEW_NODES: usize = 60;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
const TICKS: usize = 300;

/// How a graph is drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphLayout {
    /// Where each node lies, from 0 to 1 each way.
    pub places: Vec<[f32; 2]>,
    /// The two nodes of each edge.
    pub edges: Vec<(usize, usize)>,
    /// That of a node.
    pub radius: f32,
}

impl GraphLayout {
    /// The layout of a graph that is small enough for its edges to be drawn.
    pub fn of(grid: &Grid) -> Option<Self> {
        let graph = grid.graph.as_ref().filter(|graph| is_sprung(graph))?;
        Some(Self { places: layout(graph).to_vec(), edges: edges(graph).collect(), radius: radius(graph) })
    }
}

fn is_sprung(graph: &Graph) -> bool {
    graph.nodes() <= MAX_SPRUNG_NODES && graph.sources().len() <= MAX_SPRUNG_LINKS
}

/// Each edge once, unless there are too many to draw.
pub(in crate::render) fn edges(graph: &Graph) -> impl Iterator<Item = (usize, usize)> {
    let links = (0..graph.nodes())
        .filter(|_| is_sprung(graph))
        .flat_map(|node| graph.seen_by(node).iter().map(move |&other| (node, other as usize)));
    links.filter(|&(node, other)| other < node || graph.seen_by(other).binary_search(&(node as u32)).is_err())
}

/// The radius of a node, as a share of the picture's side.
pub(in crate::render) fn radius(graph: &Graph) -> f32 {
    (0.16 / (graph.nodes() as f32).sqrt()).min(0.02)
}

/// Where each node lies, from 0 to 1 each way.
pub(in crate::render) fn layout(graph: &Graph) -> &[[f32; 2]] {
    graph.layout.get_or_init(|| {
        let on_spiral = |node: usize| {
            // A few nodes start on a circle, which keeps a ring untangled.
            let is_few = graph.nodes() <= FEW_NODES;
            let (rank, turn) = if is_few {
                (graph.nodes(), std::f64::consts::TAU / graph.nodes() as f64)
            } else {
                (node, GOLDEN_ANGLE)
            };
            let (distance, (sine, cosine)) = (10.0 * (rank as f64 + 0.5).sqrt(), libm::sincos(node as f64 * turn));
            [distance * cosine, distance * sine]
        };
        let mut places: Vec<_> = (0..graph.nodes()).map(on_spiral).collect();
        if is_sprung(graph) {
            let mut springs = SimulationBuilder::new()
                .build(places.iter().map(|&[x, y]| Node::default().position(x, y)))
                .add_force("edges", Link::new(edges(graph)))
                .add_force("charge", ManyBody::new())
                .add_force("x", PositionX::new().strength(0.03))
                .add_force("y", PositionY::new().strength(0.03));
            springs.tick(TICKS);
            places = springs.positions().collect();
        }
        Graph::fitted(&places)
    })
}

pub(super) fn draw(pattern: &Pattern, graph: &Graph, subject: Subject) -> (Canvas, Paints) {
    let mut paints = Paints::of_states(pattern.rule(), subject == Subject::States);
    let nodes =
        if let Subject::Field(field) = subject { paints.field(pattern, field, 1) } else { pattern.world.state_array() };
    let [lines, rims] = [LINES, [128, 140, 160]].map(|colour| paints.add(None, [colour]).start as u8);
    let mut canvas = Canvas { width: DRAWING_SIDE, cells: vec![0; DRAWING_SIDE * DRAWING_SIDE] };
    let (point, radius) = (
        |node: usize| layout(graph)[node].map(|share| (share * DRAWING_SIDE as f32).floor()),
        radius(graph) * DRAWING_SIDE as f32,
    );
    edges(graph).for_each(|(node, other)| canvas.line(point(node), point(other), lines));
    let offsets = || (-radius as i32..=radius as i32).map(|offset| offset as f32);
    for (node, &paint) in nodes.iter().enumerate() {
        for (dx, dy) in offsets()
            .flat_map(|dx| offsets().map(move |dy| (dx, dy)))
            .filter(|(dx, dy)| dx * dx + dy * dy <= radius * radius)
        {
            let is_rim = radius >= 2.0 && (dx * dx + dy * dy).sqrt() > radius - 1.0;
            canvas.dot([point(node)[0] + dx, point(node)[1] + dy], if is_rim { rims } else { paint });
        }
    }
    (canvas, paints)
}
