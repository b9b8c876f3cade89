//! Small board games, written out as models, against an enumeration of all memoryless strategies that knows
//! nothing of Brahms.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::assert_values;
use crate::generator::seeds;

/// After the squares come the goal and a pit.
const SQUARES: usize = 5;

pub struct Game {
    /// Whether Red moves, and not Blue; and the two moves.
    squares: [(bool, [Move; 2]); SQUARES],
}

#[derive(Clone, Copy)]
struct Move {
    seconds: u32,
    usually: usize,
    /// Another square, and the chance of it in per cent.
    slip: (usize, u32),
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let places = SQUARES + random.random_range(1..3);
        let one_move = |random: &mut ChaCha8Rng| Move {
            seconds: random.random_range(0..4),
            usually: random.random_range(0..places),
            slip: (random.random_range(2..places), 10 * random.random_range(0..9)),
        };
        Self {
            squares: [(); SQUARES]
                .map(|()| (random.random_bool(0.5), [(); 2].map(|()| one_move(&mut random)))),
        }
    }

    pub fn model(&self) -> String {
        let frames = |red: bool| -> String {
            let owned = self.squares.iter().enumerate().filter(|(_, square)| square.0 == red);
            let moves =
                owned.flat_map(|(at, (_, moves))| moves.iter().zip(["a", "b"]).map(move |it| (at, it)));
            let frame = |(at, (Move { seconds, usually, slip: (slip, odds) }, name)): (
                usize,
                (&Move, &str),
            )| {
                format!(
                    "workframe {name}{at} {{ repeat: true; when(knownval(Board.at = {at})) do {{ go({seconds});
                       conclude((Board.at = {usually}), bc:0); conclude((Board.at = {slip}), bc:0, fc:{odds}); }} }}\n"
                )
            };
            moves.map(frame).collect()
        };
        format!(
            "object Board instanceof BaseClass {{ attributes: public int at; initial_facts: (current.at = 0); }}
             class Player {{ activities: primitive_activity go(int seconds) {{ max_duration: seconds; }} }}
             object Red instanceof Player {{ workframes: {} }}
             object Blue instanceof Player {{ workframes: {} }}",
            frames(true),
            frames(false)
        )
    }

    /// Each query, with its value.
    pub fn queries(&self) -> Vec<(String, f64)> {
        let goal = format!("fact (Board.at = {SQUARES})");
        let mut queries = Vec::new();
        for (team, red) in [("Red", true), ("Blue", false)] {
            for (optimum, greatest) in [("min", false), ("max", true)] {
                let value = |of: &dyn Fn((f64, f64)) -> f64| self.value(red, greatest, of);
                queries.extend([
                    (format!("<<{team}>> {optimum} probability (eventually {goal})"), value(&|it| it.0)),
                    (
                        format!("<<{team}>> {optimum} probability (always not {goal})"),
                        value(&|it| 1.0 - it.0),
                    ),
                    (format!("<<{team}>> {optimum} expected time until ({goal})"), value(&|it| it.1)),
                ]);
            }
        }
        queries
    }

    /// Rewards, long runs and two objectives, with no game.
    pub fn measures(&self) -> Vec<String> {
        let reward = "2 per second while (Red does go) + 3 each time (fact (Board.at = 2))";
        let [over, won] = [">=", "="].map(|comparison| format!("fact (Board.at {comparison} {SQUARES})"));
        let safe = "probability (always not fact (Board.at = 3))";
        let each = ["min", "max"].map(|optimum| {
            [
                format!("{optimum} expected ({reward}) until ({over})"),
                format!("{optimum} long run ({reward})"),
                format!("{optimum} long run ({reward}) per (time + 1 each time (Blue does go))"),
                format!("{optimum} time until ({over}) with probability 0.83"),
                format!("{optimum} expected ({reward}) until ({over}) subject to max {safe} >= 0.37"),
                format!("{optimum} probability (eventually {won}) subject to max {safe} >= 0.63"),
                format!("{optimum} {safe} subject to min expected time until ({over}) <= 4.3"),
            ]
        });
        each.concat()
    }

    /// A strategy has a bit for each square of its player's.
    fn value(&self, red: bool, greatest: bool, of: &dyn Fn((f64, f64)) -> f64) -> f64 {
        let strategies = |red: bool| {
            (0..1 << SQUARES)
                .filter(move |bits| (0..SQUARES).all(|at| self.squares[at].0 == red || bits >> at & 1 == 0))
        };
        let best = |greatest| if greatest { f64::max } else { f64::min };
        let guaranteed =
            |ours: u32| strategies(!red).map(|theirs| of(self.play(ours | theirs))).reduce(best(!greatest));
        strategies(red).filter_map(guaranteed).reduce(best(greatest)).unwrap()
    }

    /// The chance of the goal and the expected time to it, by doubling the number of moves 40 times.
    fn play(&self, picks: u32) -> (f64, f64) {
        const PLACES: usize = SQUARES + 2;
        let (mut odds, mut time) = ([[0.0; PLACES]; PLACES], [0.0; PLACES]);
        (odds[SQUARES][SQUARES], odds[SQUARES + 1][SQUARES + 1]) = (1.0, 1.0);
        for (at, (_, moves)) in self.squares.iter().enumerate() {
            let Move { seconds, usually, slip } = moves[(picks >> at & 1) as usize];
            odds[at][usually] += f64::from(100 - slip.1) / 100.0;
            odds[at][slip.0] += f64::from(slip.1) / 100.0;
            time[at] = seconds.into();
        }
        for _ in 0..40 {
            let mean = |from: usize, of: &dyn Fn(usize) -> f64| {
                (0..PLACES).map(|via| odds[from][via] * of(via)).sum::<f64>()
            };
            time = std::array::from_fn(|from| time[from] + mean(from, &|via| time[via]));
            odds = std::array::from_fn(|from| std::array::from_fn(|to| mean(from, &|via| odds[via][to])));
            odds = odds.map(|row| row.map(|it| it / row.iter().sum::<f64>()));
        }
        let chance = odds[0][SQUARES];
        (chance, if chance > 1.0 - 1e-12 { time[0] } else { f64::INFINITY })
    }
}

#[test]
fn games_agree_with_enumeration() {
    for game in seeds(40).map(Game::new) {
        assert_values(&game.model(), &[], &game.queries());
    }
}
