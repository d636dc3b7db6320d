//! The mean-field map of a rule: what one generation does to cells that are independent of each other.

mod enumerate;
mod polynomial;
mod roots;

use ashlab_base::{Control, Error, Result};
use ashlab_format::render::{Curve, Panel, Plot, Style};
use ashlab_grid::{Grid, Size};
use ashlab_rule::{Rule, decimal};
use ashlab_run::{Settings, Soup, Universe};
use num_traits::ToPrimitive;

use self::polynomial::Polynomial;

/// The torus on which a step is simulated, and at how many densities.
pub(crate) const SIMULATED_SIDE: u64 = 1024;
const SIMULATED_DENSITIES: u32 = 20;

/// More fixed points than this with the same live states are treated as samples of a continuous range.
const MAX_ALIKE: usize = 8;

/// A density that the map leaves as it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FixedPoint {
    /// The density of all live states together.
    pub density: f64,
    /// The density of each live state.
    pub densities: Vec<f64>,
    /// Whether small deviations shrink.
    pub stable: bool,
    /// The factor by which they change in a generation: the map's slope or, for several variables, its spectral radius.
    pub slope: f64,
    /// Whether it is one end of a continuous range of fixed points.
    pub ends_a_range: bool,
}

/// A rule's mean-field map. Its variable p is the density of a soup, which the rule's species share equally.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_experiment::*}; }
/// let life = ashlab_core::MeanField::of(&Default::default())?;
/// assert_eq!(life.polynomial(), "84 p^3 q^6 + 56 p^4 q^5");
/// assert_eq!(life.next(0.5)?, 35.0 / 128.0);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MeanField {
    rule: Rule,
    /// For each live state, in the shares of all states.
    maps: Vec<Polynomial>,
    /// For each live state and for all together, in q and p.
    from_soup: Vec<Polynomial>,
    total: Polynomial,
}

impl MeanField {
    /// Derives the map by enumerating every neighbourhood. The rule must have range 1 and at most six states.
    pub fn of(rule: &Rule) -> Result<Self> {
        let maps = enumerate::maps(rule)?.split_off(1);
        let species = rule.species();
        let mut total = Polynomial::default();
        let from_soup = |map: &Polynomial| {
            let mut own = Polynomial::default();
            let terms = map.terms().filter(|(powers, _)| powers[1 + species..].iter().all(|&power| power == 0));
            for (powers, coefficient) in terms {
                let powers = [powers[0], 9 - powers[0]];
                let share = coefficient / decimal(species.pow(powers[1].into()));
                own.add(&powers, share.clone());
                total.add(&powers, share);
            }
            own
        };
        let from_soup = maps.iter().map(from_soup).collect();
        let maps = maps.into_iter().map(Polynomial::reduced).collect();
        Ok(Self { rule: rule.clone(), maps, from_soup, total: total.reduced() })
    }

    /// The next density, in exact fractions of p and q = 1 - p.
    pub fn polynomial(&self) -> String {
        self.total.written(&["q".into(), "p".into()])
    }

    /// Each term of the polynomial: the power of p, the power of q, and the coefficient as a fraction such as `105/2`.
    #[doc(hidden)]
    pub fn terms(&self) -> Vec<(u8, u8, String)> {
        self.total.terms().map(|(powers, coefficient)| (powers[1], powers[0], coefficient.to_string())).collect()
    }

    /// The name of each live state, and its next density in those of all states. The density of empty cells is q.
    #[doc(hidden)]
    pub fn species(&self) -> Vec<(String, String)> {
        let names: Vec<_> =
            ["q".into()].into_iter().chain(self.rule.state_names().iter().map(|name| name.replace(' ', "_"))).collect();
        names[1..].iter().zip(&self.maps).map(|(name, map)| (name.clone(), map.written(&names))).collect()
    }

    /// Whether a soup's next generation has the species in equal shares again, so that the polynomial can be repeated.
    pub fn is_closed(&self) -> bool {
        let (species, others) = self.from_soup.split_at(self.rule.species());
        species.iter().all(|own| *own == species[0]) && others.iter().all(|other| other.terms().next().is_none())
    }

    fn map(&self) -> impl Fn(f64) -> f64 + use<> {
        let total = self.total.in_floats();
        move |density| total(&[1.0 - density, density])
    }

    /// The density one generation after a soup.
    pub fn next(&self, density: f64) -> Result<f64> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::input(format!("the density {density} is not between 0 and 1")));
        }
        Ok(self.map()(density))
    }

    /// The density whose next one is highest, and that next one.
    pub fn maximum(&self) -> [f64; 2] {
        let peak = roots::peak(self.map());
        [peak, self.map()(peak)]
    }

    /// The fixed points in ascending order: those of the polynomial if it [`is_closed`](Self::is_closed), and otherwise
    /// those of all states' maps together. None if every density is a fixed point.
    pub fn fixed_points(&self) -> Option<Vec<FixedPoint>> {
        let (map, species, live) = (self.map(), self.rule.species(), self.maps.len());
        if self.is_closed() {
            let excess = self.total.excess().in_floats();
            let excess = |density: f64| excess(&[1.0 - density, density]);
            let point = |density: f64| FixedPoint {
                density,
                densities: [vec![density / species as f64; species], vec![0.0; live - species]].concat(),
                stable: roots::attracts(excess, density),
                slope: (roots::slope(&map, density) * 1e7).round() / 1e7 + 0.0,
                ends_a_range: false,
            };
            return Some(roots::of_one(excess)?.into_iter().map(point).collect());
        }
        let maps: Vec<_> = self.maps.iter().map(Polynomial::in_floats).collect();
        let map = |live: &[f64]| {
            let shares = [&[1.0 - live.iter().sum::<f64>()], live].concat();
            maps.iter().map(|map| map(&shares)).collect()
        };
        let point = |densities: Vec<f64>| {
            let slope = (roots::growth(map, &densities) * 1e6).round() / 1e6;
            FixedPoint { density: densities.iter().sum(), densities, stable: slope < 1.0, slope, ends_a_range: false }
        };
        let all: Vec<_> = roots::of_many(map, live).into_iter().map(point).collect();
        let states = |point: &FixedPoint| point.densities.iter().map(|&density| density > 0.0).collect::<Vec<_>>();
        let kept = |point: &FixedPoint| {
            let alike: Vec<_> = all.iter().filter(|other| states(other) == states(point)).collect();
            let ends_a_range = alike.len() > MAX_ALIKE;
            let is_end = [alike[0], alike[alike.len() - 1]].contains(&point);
            (is_end || !ends_a_range).then(|| FixedPoint { ends_a_range, ..point.clone() })
        };
        Some(all.iter().filter_map(kept).collect())
    }

    /// Some densities, each with the density one generation after a soup of it.
    pub(crate) fn simulated(&self, settings: &Settings) -> Result<Vec<[f64; 2]>> {
        let step = |number: u32| {
            let soup = Soup::new(None, f64::from(number) / f64::from(SIMULATED_DENSITIES));
            let settings = settings.with_seed(crate::sweep::seed_of_run(settings.seed, number.into()));
            let start = soup.pattern(self.rule.clone(), Grid::torus(Size::square(SIMULATED_SIDE)), &settings)?;
            let cells = SIMULATED_SIDE.pow(2) as f64;
            // A pattern stores what differs from the background.
            let background = |generation: u8| self.rule.background(&generation.into());
            let mut universe = Universe::new(start, &settings)?;
            universe.advance(1u8, &Control::default())?;
            let counts: Vec<_> =
                universe.state_counts().iter().map(|count| count.to_f64().unwrap_or_default() / cells).collect();
            let live =
                if background(1) == 0 { counts.iter().sum() } else { 1.0 - counts[usize::from(background(1)) - 1] };
            Ok([if background(0) == 0 { soup.density } else { 1.0 - soup.density }, live])
        };
        (0..=SIMULATED_DENSITIES).map(step).collect()
    }

    pub(crate) fn panel(&self, simulated: &[[f64; 2]]) -> Panel {
        let (map, top) = (self.map(), (1.15 * self.maximum()[1]).clamp(0.1, 1.0));
        let points = (0..=200).map(|step| f64::from(step) / 200.0).map(|density| [density, map(density)]);
        let name = format!("one step on a {SIMULATED_SIDE}x{SIMULATED_SIDE} torus");
        let curves = vec![
            Curve::new("mean field", Style::Line, points),
            Curve::new(&name, Style::Dots, simulated.iter().copied()),
            Curve::new("no change", Style::Guide, [[0.0; 2], [top; 2]]),
        ];
        let title = format!("One generation of {}", self.rule.description());
        Panel::of_curves(&title, ["density of the soup", "density one generation later"], curves)
    }

    /// The map beside one simulated step, which is drawn from the seed in `settings`.
    #[doc(hidden)]
    pub fn to_plot(&self, settings: &Settings) -> Result<Plot> {
        Ok(Plot(vec![self.panel(&self.simulated(settings)?)]))
    }
}
