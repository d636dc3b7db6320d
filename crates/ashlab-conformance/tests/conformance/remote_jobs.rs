//! Sweeps and censuses that run through an `Executor`, against the same work done locally.

use ashlab_core::{Census, Control, Executor, Setup, Soup, Sweep, answer};

use crate::{inquiry, with_seed};

/// Answers the latest batch first.
#[derive(Default)]
struct ReverseExecutor(Vec<(u64, Vec<u8>)>);

impl Executor for ReverseExecutor {
    fn send(&mut self, id: u64, batch: Vec<u8>) {
        self.0.push((id, batch));
        assert!(self.0.len() <= 8, "one worker never has more batches in progress");
    }

    fn collect(&mut self) -> Vec<(u64, Vec<u8>)> {
        self.0
            .pop()
            .map(|(id, batch)| (id, answer(&batch, Default::default(), &Control::default()).unwrap()))
            .into_iter()
            .collect()
    }
}

#[test]
fn jobs_that_come_back_in_any_order_give_the_local_result() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    let grid = Some("graph:random:40,5".into());
    let setup = with!(Setup::default(), grid, soup: Some(Soup::default()), generations: 9);
    let varied = ["rule=p2life,sis", "density=0.1:0.9:0.2"].map(|text| text.parse().unwrap()).into();
    let [local, remote] = ["local.csv", "remote.csv"].map(|name| folder.path().join(name));
    let sweep = with!(Sweep::default(), setup, varied, runs: 17, output: Some(local.clone()));
    sweep.run(&with_seed(5), &control).unwrap();
    with!(sweep, output: Some(remote.clone()))
        .run_through(&mut ReverseExecutor::default(), &with_seed(5), &control)
        .unwrap();
    assert_eq!(std::fs::read_to_string(local).unwrap(), std::fs::read_to_string(remote).unwrap());

    let census = |name| with!(Census::default(), soups: 300, checkpoint: Some(folder.path().join(name)));
    let [local, remote] = ["local", "remote"].map(census);
    inquiry().census(&local, &Default::default(), &control).unwrap();
    inquiry().census_through(&mut ReverseExecutor::default(), &remote, &Default::default(), &control).unwrap();
    let [local, remote] = [local, remote].map(|census| std::fs::read_to_string(census.checkpoint.unwrap()).unwrap());
    assert_eq!(local, remote);
}
