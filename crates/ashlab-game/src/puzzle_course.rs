//! The course: the title and the lesson of each of the first puzzles.

/// `puzzle_finder` looks for a puzzle that shows each of these ideas.
pub(crate) const COURSE: [(&str, &str); 10] = [
    (
        "Three make a birth",
        "An empty cell with exactly 3 neighbours of one colour gets a token of that colour. A token that you place \
         counts as a neighbour at once. There are no cells beyond the edge.",
    ),
    (
        "An enemy neighbour kills",
        "A token lives if it has 2 or 3 neighbours of its colour. Each enemy neighbour cancels one of those, though a \
         token with 2 friends and 1 enemy lives too. So one token beside a thin colony can kill several.",
    ),
    (
        "Less can be more",
        "Tokens also die of crowding, and 4 neighbours make no birth. You may remove a token of your own, and here you \
         must.",
    ),
    (
        "Look further ahead",
        "A colony that is down to one or two tokens dies by itself. You need not kill every token: spoil the births \
         that would replace them.",
    ),
    (
        "Shapes that last",
        "A block of 2 by 2 stays as it is. A row of 3, called a blinker, turns back and forth for ever. Such shapes keep \
         a colour alive with no further moves, as long as nothing touches them.",
    ),
    (
        "Two cells work together",
        "A move in a real game changes 2 cells. Two tokens near each other can make births that neither makes alone.",
    ),
    (
        "Do not trust a coin",
        "An empty cell with 3 neighbours of each colour goes to the winner of a coin toss. Some moves here work only if \
         you win the toss. Find one that needs no luck.",
    ),
    (
        "Gliders travel",
        "A glider is a group of 5 tokens that moves one cell diagonally every 4 generations. It carries your colour to \
         places that you have not built in. A small change beside it can send it another way.",
    ),
    (
        "Expect the reply",
        "Your opponent moves after the next generation. Before you play, look at that board and ask where one enemy \
         token would hurt most.",
    ),
    (
        "Set up, then strike",
        "Some wins take two moves. The first leaves black so weak that no reply can save it from the second.",
    ),
];
