//! Fits a network by Adam on the cross-entropy. The result is the same in every run.

use fastrand::Rng;
use lorekeep_search::network::Network;

const BATCH: usize = 64;
const WARM_UP_STEPS: f32 = 100.0;

pub(super) struct Example {
    pub(super) inputs: Vec<f32>,
    pub(super) class: usize,
}

pub(super) struct Training {
    /// These are the numbers of inputs, hidden units and classes.
    pub(super) shape: [usize; 3],
    pub(super) epochs: usize,
    pub(super) step_size: f32,
    pub(super) weight_decay: f32,
    /// This share of the hidden units is left out for each example.
    pub(super) dropout: f32,
}

impl Training {
    /// `vary` may change an example's inputs each time that it is used.
    pub(super) fn run(&self, examples: &[Example], vary: impl Fn(&mut [f32], &mut Rng)) -> Network {
        let ([inputs, width, classes], mut rng) = (self.shape, Rng::with_seed(0));
        let mut random = |count, spread: f32| {
            Vec::from_iter((0..count).map(|_| spread * (2.0 * rng.f32() - 1.0)))
        };
        let mut network = Network {
            hidden_width: width,
            hidden: random((inputs + 1) * width, 0.08),
            output: random((width + 1) * classes, 0.17),
        };
        let mut moments = vec![(0.0, 0.0f32); network.hidden.len() + network.output.len()];
        let mut order = Vec::from_iter(examples);
        let (steps, mut step) = ((self.epochs * order.len().div_ceil(BATCH)) as f32, 0.0);
        for _ in 0..self.epochs {
            rng.shuffle(&mut order);
            for batch in order.chunks(BATCH) {
                let mut slopes = vec![0.0; moments.len()];
                for example in batch {
                    let mut inputs = example.inputs.clone();
                    vary(&mut inputs, &mut rng);
                    self.add_slopes(&network, &inputs, example.class, &mut rng, &mut slopes);
                }
                step += 1.0;
                let size = self.step_size * (1.0 - step / steps) * (step / WARM_UP_STEPS).min(1.0);
                let weights = network.hidden.iter_mut().chain(&mut network.output);
                for ((weight, slope), (mean, square)) in weights.zip(slopes).zip(&mut moments) {
                    let slope = slope / batch.len() as f32 + self.weight_decay * *weight;
                    *mean += 0.1 * (slope - *mean);
                    *square += 0.01 * (slope * slope - *square);
                    *weight -= size * *mean / (square.sqrt() + 1e-8);
                    // Arithmetic on subnormal numbers is very slow.
                    if weight.abs() < 1e-6 {
                        *weight = 0.0;
                    }
                }
            }
        }
        network
    }

    /// `slopes` has those of the hidden layer's weights, and then of the output's.
    fn add_slopes(
        &self,
        network: &Network,
        inputs: &[f32],
        class: usize,
        rng: &mut Rng,
        slopes: &mut [f32],
    ) {
        let (mut activations, gain) = (network.activations(inputs), (1.0 - self.dropout).recip());
        activations
            .iter_mut()
            .for_each(|unit| *unit *= if rng.f32() < self.dropout { 0.0 } else { gain });
        let mut errors = network.probabilities(&activations);
        errors[class] -= 1.0;
        let units = activations.iter().zip(network.output.chunks(errors.len()));
        let hidden_errors = Vec::from_iter(units.map(|(unit, row)| {
            let error: f32 = row.iter().zip(&errors).map(|(weight, error)| weight * error).sum();
            if *unit > 0.0 { gain * error } else { 0.0 }
        }));
        let (of_hidden, of_output) = slopes.split_at_mut(network.hidden.len());
        add_products(of_hidden, inputs, &hidden_errors);
        add_products(of_output, &activations, &errors);
    }
}

fn add_products(slopes: &mut [f32], inputs: &[f32], errors: &[f32]) {
    let rows = inputs.iter().chain([&1.0]).zip(slopes.chunks_exact_mut(errors.len()));
    for (input, row) in rows.filter(|(input, _)| **input != 0.0) {
        row.iter_mut().zip(errors).for_each(|(slope, error)| *slope += input * error);
    }
}

#[test]
fn it_learns_what_no_single_layer_can() {
    let example = |n: usize| Example {
        inputs: vec![(n & 1) as f32, (n >> 1 & 1) as f32],
        class: (n ^ n >> 1) & 1,
    };
    let examples = Vec::from_iter((0..64).map(example));
    let training = Training {
        shape: [2, 8, 2],
        epochs: 400,
        step_size: 0.05,
        weight_decay: 0.0,
        dropout: 0.0,
    };
    let network = training.run(&examples, |_, _| {});
    assert!(examples.iter().all(|example| network.classify(&example.inputs)[example.class] > 0.9));
}
