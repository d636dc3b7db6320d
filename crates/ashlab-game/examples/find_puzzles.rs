//! Finds a collection of puzzles, and prints it in the form of `src/puzzles.txt`.

const SEED: u64 = 1;

fn main() -> ashlab_base::Result<()> {
    ashlab_game::find_puzzles(SEED)?.iter().for_each(|puzzle| println!("{}", puzzle.line()));
    Ok(())
}
