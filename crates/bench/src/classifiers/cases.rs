//! Turns the labelled pairs and projects into cases for the judge, as saves and recalls would meet them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lorekeep_search::rank::judge::{Comparison, Note};
use lorekeep_search::rank::{Calibration, FittedModel, Quantized, TokenSigns};
use lorekeep_search::text::embedding_input;
use lorekeep_types::Text;
use serde::Deserialize;

use crate::model::Model;
use crate::pairs::{Label, Pair, read_lines};
use crate::parallel;
use crate::sets::{Query, read};

/// One pair in this many is held out, and so is the first project.
const HELD_OUT_STEP: usize = 5;
/// One later note in this many is also set against the nearest of up to `RIVALS` other earlier notes.
const RIVAL_STEP: usize = 3;
const RIVALS: usize = 40;
/// One later note in this many is also set against itself.
const COPY_STEP: usize = 19;
const NEIGHBOURS_OF_A_SAVE: usize = 5;
const HITS_OF_A_RECALL: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Pairs,
    PairsWithCues,
    /// The two notes are from different pairs, or are the same note.
    Made,
    Projects,
}

pub(super) struct Case {
    pub(super) inputs: Vec<f32>,
    pub(super) label: Label,
    pub(super) source: Source,
    pub(super) is_held_out: bool,
}

#[derive(Deserialize)]
struct Project {
    /// They are in order of time.
    notes: Vec<ProjectNote>,
    queries: Vec<Query>,
}

#[derive(Deserialize)]
struct ProjectNote {
    id: String,
    content: String,
    cues: Vec<String>,
    #[serde(default)]
    replaces: Vec<String>,
}

/// A text and its cues.
type Input<'a> = (&'a str, &'a [String]);

struct Embedded<'a> {
    vectors: HashMap<Input<'a>, (Quantized, TokenSigns)>,
    calibration: Calibration,
}

pub(super) fn cases(data: &Path, model: &Model) -> Result<Vec<Case>> {
    let mut pairs: Vec<Pair> = read_lines(&data.join("pairs.jsonl"))?;
    if model.calibration()?.fitted == Some(FittedModel::Multilingual) {
        pairs.extend(read_lines(&data.join("multilingual-pairs.jsonl"))?);
    }
    let projects: Vec<Project> = read(&data.join("projects.json"))?;
    let of_pairs = pairs.iter().flat_map(|pair| {
        let sides = [false, true].into_iter().filter_map(|has_cues| sides(pair, has_cues));
        sides.flatten().chain([bare(&pair.query)])
    });
    let of_projects = projects.iter().flat_map(|project| {
        let notes = project.notes.iter().flat_map(|note| [note.input(false), note.input(true)]);
        let cues = project.notes.iter().flat_map(|note| &note.cues);
        notes.chain(
            project.queries.iter().map(|query| &query.query).chain(cues).map(|text| bare(text)),
        )
    });
    let embedded = Embedded::new(model, &of_pairs.chain(of_projects).unique().collect_vec())?;
    let mut cases = Vec::new();
    for has_cues in [false, true] {
        cases.extend(embedded.cases_of_pairs(&pairs, has_cues));
        for (index, project) in projects.iter().enumerate() {
            cases.extend(embedded.cases_of_project(project, has_cues, index == 0));
        }
    }
    Ok(cases)
}

fn bare(text: &str) -> Input<'_> {
    (text, &[])
}

fn sides(pair: &Pair, has_cues: bool) -> Option<[Input<'_>; 2]> {
    match (&pair.cues, has_cues) {
        (_, false) => Some([bare(&pair.earlier), bare(&pair.later)]),
        (Some([earlier, later]), true) => Some([(&pair.earlier, earlier), (&pair.later, later)]),
        (None, true) => None,
    }
}

impl ProjectNote {
    fn input(&self, has_cues: bool) -> Input<'_> {
        (&self.content, if has_cues { &self.cues } else { &[] })
    }
}

impl<'a> Embedded<'a> {
    fn new(model: &Model, inputs: &[Input<'a>]) -> Result<Self> {
        let calibration = model.calibration()?;
        let vectors = parallel::map(inputs, |&(content, cues)| {
            let text = Text { content: content.to_owned(), cues: cues.to_vec(), ..Text::default() };
            let embedding = model.embed(&embedding_input(&text, 0..content.len()))?;
            let tokens = TokenSigns::new(embedding.tokens.iter().map(|token| &token.vector[..]));
            Ok((Quantized::new(&embedding.vector), tokens))
        })?;
        Ok(Self { vectors: inputs.iter().copied().zip(vectors).collect(), calibration })
    }

    fn inputs(&self, earlier: Input<'a>, later: Input<'a>, query: Option<&'a str>) -> Vec<f32> {
        let note = |input: Input<'a>| {
            let (vector, tokens) = &self.vectors[&input];
            Note::new(input.0, input.1, Some(vector), Some(tokens))
        };
        let (earlier, later, query) =
            (&note(earlier), &note(later), query.map(|text| note(bare(text))));
        Comparison { earlier, later, query: query.as_ref(), calibration: Some(self.calibration) }
            .inputs()
    }

    /// Returns the positions of the `count` inputs that are nearest to `own`.
    fn nearest(
        &self,
        own: Input<'a>,
        others: impl Iterator<Item = Input<'a>>,
        count: usize,
    ) -> Vec<usize> {
        let cosine = |other| self.vectors[&own].0.cosine(&self.vectors[&other].0).unwrap_or(0.0);
        let nearest = others.map(cosine).enumerate().sorted_by(|a, b| b.1.total_cmp(&a.1));
        nearest.take(count).map(|(position, _)| position).collect()
    }

    fn cases_of_pairs(&self, pairs: &'a [Pair], has_cues: bool) -> Vec<Case> {
        let usable = pairs
            .iter()
            .enumerate()
            .filter_map(|(index, pair)| Some((index, pair, sides(pair, has_cues)?)));
        let (usable, mut cases) = (usable.collect_vec(), Vec::new());
        for (position, &(index, pair, [mut earlier, later])) in usable.iter().enumerate() {
            let is_held_out = index % HELD_OUT_STEP == 0;
            // An older note often has no cues.
            if index % 4 == 1 {
                earlier = bare(earlier.0);
            }
            let source = if has_cues { Source::PairsWithCues } else { Source::Pairs };
            let inputs = self.inputs(earlier, later, Some(&pair.query));
            cases.push(Case { inputs, label: pair.label, source, is_held_out });
            if index % COPY_STEP == 0 {
                let inputs = self.inputs(bare(later.0), later, Some(&pair.query));
                cases.push(Case {
                    inputs,
                    label: Label::Repeats,
                    source: Source::Made,
                    is_held_out,
                });
            }
            if index % RIVAL_STEP != 0 {
                continue;
            }
            // A small store has few rivals, and its nearest is far.
            let rivals = &usable[position.saturating_sub(1 + index % RIVALS)..position];
            for rival in self.nearest(later, rivals.iter().map(|(.., [earlier, _])| *earlier), 1) {
                let (_, rival, [earlier, _]) = rivals[rival];
                let inputs = self.inputs(earlier, later, Some(&rival.query));
                cases.push(Case {
                    inputs,
                    label: Label::BothHold,
                    source: Source::Made,
                    is_held_out,
                });
            }
        }
        cases
    }

    fn cases_of_project(
        &self,
        project: &'a Project,
        has_cues: bool,
        is_held_out: bool,
    ) -> Vec<Case> {
        let Project { notes, queries } = project;
        let input = |position: usize| notes[position].input(has_cues);
        let replaces = |old: usize, new: usize| notes[new].replaces.contains(&notes[old].id);
        let mut met = Vec::new();
        for new in 0..notes.len() {
            let nearest = self.nearest(input(new), (0..new).map(input), NEIGHBOURS_OF_A_SAVE);
            met.extend(
                (0..new)
                    .filter(|old| nearest.contains(old) || replaces(*old, new))
                    .map(|old| (old, new, None)),
            );
        }
        let mut asked = Vec::from_iter(queries.iter().map(|Query { query, relevant, stale }| {
            let answers = notes
                .iter()
                .positions(|note| relevant.contains(&note.id) || stale.contains(&note.id));
            (query, answers.collect_vec())
        }));
        // To a note that was saved without them, its cues are further queries.
        for (position, note) in notes.iter().enumerate().filter(|_| !has_cues) {
            asked.extend(note.cues.iter().map(|cue| (cue, vec![position])));
        }
        for (query, answers) in asked {
            let hits = self.nearest(bare(query), (0..notes.len()).map(input), HITS_OF_A_RECALL);
            for old in answers.into_iter().chain(hits.first().copied()).unique() {
                let later =
                    (old + 1..notes.len()).filter(|new| hits.contains(new) || replaces(old, *new));
                met.extend(later.map(|new| (old, new, Some(query.as_str()))));
            }
        }
        let case = |(old, new, query)| {
            let label = if replaces(old, new) { Label::Replaces } else { Label::BothHold };
            Case {
                inputs: self.inputs(input(old), input(new), query),
                label,
                source: Source::Projects,
                is_held_out,
            }
        };
        met.into_iter().map(case).collect()
    }
}
