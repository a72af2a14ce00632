//! A classifier with one hidden layer. `lorekeep-bench` fits its weights.

/// Each layer has a row of weights for each of its inputs, and then a row of biases.
#[derive(Debug, Clone, PartialEq)]
pub struct Network {
    pub hidden_width: usize,
    pub hidden: Vec<f32>,
    pub output: Vec<f32>,
}

impl Network {
    /// Reads what [`Self::to_bytes`] wrote.
    ///
    /// # Panics
    /// It panics if the bytes are not those of a network of this shape.
    pub(crate) fn from_bytes(bytes: &[u8], [inputs, hidden_width, classes]: [usize; 3]) -> Self {
        let mut hidden =
            Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let lengths = [(inputs + 1) * hidden_width, (hidden_width + 1) * classes];
        assert_eq!(hidden.len(), lengths[0] + lengths[1], "fit the network again");
        Self { hidden_width, output: hidden.split_off(lengths[0]), hidden }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.hidden.iter().chain(&self.output).flat_map(|weight| weight.to_le_bytes()).collect()
    }

    /// Returns the probability of each class.
    pub fn classify(&self, inputs: &[f32]) -> Vec<f32> {
        self.probabilities(&self.activations(inputs))
    }

    pub fn activations(&self, inputs: &[f32]) -> Vec<f32> {
        let sums = weighted_sums(inputs, &self.hidden, self.hidden_width);
        sums.into_iter().map(|sum| sum.max(0.0)).collect()
    }

    pub fn probabilities(&self, activations: &[f32]) -> Vec<f32> {
        let classes = self.output.len() / (self.hidden_width + 1);
        let logits = weighted_sums(activations, &self.output, classes);
        let highest = logits.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
        logits.iter().map(|logit| (logit - highest).exp() / total).collect()
    }
}

fn weighted_sums(inputs: &[f32], weights: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    let rows = inputs.iter().chain([&1.0]).zip(weights.chunks_exact(width));
    for (input, row) in rows.filter(|(input, _)| **input != 0.0) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
    }
    sums
}
