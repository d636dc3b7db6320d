//! Fits the network and the pattern tables to samples, by stochastic gradient descent.
//!
//! The network's inputs are strongly correlated, and what tells two moves apart is in their small differences. So the
//! descent works on whitened inputs, and the whitening is folded into the weights afterwards.

use ashlab_base::Sequence;

use crate::Mode;
use crate::network::{HIDDEN, INPUTS, Network, Output, stage_count};
use crate::policy::{ENTRIES, Policy, TABLES};

const EPOCHS: usize = 3;
const LEARNING_RATE: f32 = 0.004;
const POLICY_LEARNING_RATE: f32 = 0.004;

/// The relative rates of the hidden weights, whose gradients are small, and of those that all stages share.
const HIDDEN_RATE: f32 = 30.0;
const COMMON_RATE: f32 = 0.1;

/// Added to each input's mean square, so that inputs which depend on each other can still be whitened.
const RIDGE: f64 = 1e-6;

/// The largest error that a step corrects. It keeps a rare position from undoing the weights.
const MAX_ERROR: f32 = 0.25;

/// An entry of the pattern tables is stored in these parts of a unit of log-odds.
const POLICY_STEPS: f32 = 16.0;

pub(crate) struct Sample {
    pub(crate) inputs: [f32; INPUTS],
    /// What the network's output is multiplied by.
    pub(crate) unit: f32,
    pub(crate) stage: usize,
    pub(crate) target: f32,
}

/// Eight partial sums let the compiler use vectors without changing the order of the additions.
fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.chunks(sums.len()).zip(b.chunks(sums.len())) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    sums.iter().sum()
}

fn add_scaled<const N: usize>(sums: &mut [f32; N], terms: &[f32; N], factor: f32) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

/// Rows that turn the inputs into uncorrelated ones with a mean square of 1, by the Gram–Schmidt process.
fn whitening(samples: &[Sample]) -> Vec<[f32; INPUTS]> {
    let mut moments = [[0.0; INPUTS]; INPUTS];
    for (place, row) in moments.iter_mut().enumerate() {
        for Sample { inputs, .. } in samples {
            let factor = f64::from(inputs[place]) / samples.len() as f64;
            row.iter_mut().zip(inputs).for_each(|(sum, &input)| *sum += factor * f64::from(input));
        }
        row[place] += RIDGE;
    }
    let product = |a: &[f64; INPUTS], b: &[f64; INPUTS]| -> f64 {
        moments.iter().zip(a).map(|(row, a)| a * row.iter().zip(b).map(|(moment, b)| moment * b).sum::<f64>()).sum()
    };
    let mut rows: Vec<[f64; INPUTS]> = Vec::new();
    for place in 0..INPUTS {
        let mut row = std::array::from_fn(|other| f64::from(other == place));
        for earlier in &rows {
            let overlap = product(&row, earlier);
            row.iter_mut().zip(earlier).for_each(|(weight, earlier)| *weight -= overlap * earlier);
        }
        let length = product(&row, &row).sqrt();
        rows.push(row.map(|weight| weight / length));
    }
    rows.into_iter().map(|row| row.map(|weight| weight as f32)).collect()
}

/// A network whose weights are for whitened inputs.
pub(crate) struct Learner {
    whitening: Vec<[f32; INPUTS]>,
    hidden: [[f32; INPUTS]; HIDDEN],
    outputs: Vec<Output>,
    /// Added to the direct weights of every stage, so that a stage learns from the samples of the others.
    common: [f32; INPUTS],
}

impl Learner {
    pub(crate) fn new(mode: Mode, samples: &[Sample], draws: &mut Sequence) -> Self {
        let mut random = |size: f32| (2.0 * draws.fraction() as f32 - 1.0) * size;
        let hidden = [(); HIDDEN].map(|()| [(); INPUTS].map(|()| random(0.05)));
        let output = Output { direct: [0.0; INPUTS], of_hidden: [(); HIDDEN].map(|()| random(0.1)) };
        Self { whitening: whitening(samples), hidden, outputs: vec![output; stage_count(mode)], common: [0.0; INPUTS] }
    }

    /// `remaining` is the share of the training that is still to come. The steps shrink with it.
    pub(crate) fn fit(&mut self, samples: &[Sample], remaining: f32, draws: &mut Sequence) {
        let whitened = |sample: &Sample| std::array::from_fn(|place| dot(&self.whitening[place], &sample.inputs));
        let inputs: Vec<[f32; INPUTS]> = samples.iter().map(whitened).collect();
        let rate = LEARNING_RATE * remaining * remaining;
        for place in (0..EPOCHS).flat_map(|_| draws.shuffled(samples.len())) {
            let (Sample { stage, target, unit, .. }, inputs) = (&samples[place], &inputs[place]);
            let output = &mut self.outputs[*stage];
            let hidden = self.hidden.each_ref().map(|weights| dot(weights, inputs).max(0.0));
            let value = dot(&self.common, inputs) + dot(&output.direct, inputs) + dot(&output.of_hidden, &hidden);
            // An unusual position has large inputs, and a step of the usual size would overshoot.
            let damping = (dot(inputs, inputs) / INPUTS as f32).max(1.0);
            let step = rate * (target / unit - value).clamp(-MAX_ERROR, MAX_ERROR) / damping;
            for (unit, weights) in self.hidden.iter_mut().enumerate().filter(|(unit, _)| hidden[*unit] > 0.0) {
                add_scaled(weights, inputs, step * output.of_hidden[unit] * HIDDEN_RATE);
            }
            add_scaled(&mut output.of_hidden, &hidden, step);
            add_scaled(&mut output.direct, inputs, step);
            add_scaled(&mut self.common, inputs, step * COMMON_RATE);
        }
    }

    pub(crate) fn network(&self, policy: Policy) -> Network {
        let unwhitened = |weights: &[f32; INPUTS]| {
            let mut raw = [0.0; INPUTS];
            self.whitening.iter().zip(weights).for_each(|(row, &weight)| add_scaled(&mut raw, row, weight));
            raw
        };
        let hidden = self.hidden.each_ref().map(unwhitened);
        let output = |output: &Output| {
            let mut direct = self.common;
            add_scaled(&mut direct, &output.direct, 1.0);
            Output { direct: unwhitened(&direct), of_hidden: output.of_hidden }
        };
        let hidden = std::array::from_fn(|place| hidden.map(|weights| weights[place]));
        Network { hidden, outputs: self.outputs.iter().map(output).collect(), policy }
    }
}

/// An empty cell, and whether one of the best moves uses it.
pub(crate) struct CellSample {
    pub(crate) entries: [u16; TABLES],
    pub(crate) is_good: bool,
}

/// Logistic regression on the entries of the pattern tables.
pub(crate) struct PolicyLearner([f32; ENTRIES]);

impl Default for PolicyLearner {
    fn default() -> Self {
        Self([0.0; ENTRIES])
    }
}

impl PolicyLearner {
    pub(crate) fn fit(&mut self, samples: &[CellSample]) {
        for CellSample { entries, is_good } in samples {
            let log_odds: f32 = entries.iter().map(|&entry| self.0[usize::from(entry)]).sum();
            let step = POLICY_LEARNING_RATE * (f32::from(*is_good) - 1.0 / (1.0 + libm::expf(-log_odds)));
            entries.iter().for_each(|&entry| self.0[usize::from(entry)] += step);
        }
    }

    pub(crate) fn policy(&self) -> Policy {
        Policy(self.0.map(|log_odds| (log_odds * POLICY_STEPS).round() as i8))
    }
}
