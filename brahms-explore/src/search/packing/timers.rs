//! Activities whose time left is kept in a zone, outside the packed state.
//!
//! The rules never look at a time left: they only set it, set it aside and take it up again. So in its place they
//! are given a *token*, a window longer than any duration, which shows afterwards what became of the activity.

use brahms_model::ir::{LONGEST_DURATION, Time};
use brahms_semantics::Window;

const TOKEN: Time = 2 * LONGEST_DURATION;

pub fn as_token(window: Window) -> Window {
    Window { latest: window.latest + TOKEN, ..window }
}

/// The window that it was made from, if it is a token.
pub fn of_token(window: Window) -> Option<Window> {
    Some(Window { latest: window.latest.checked_sub(TOKEN)?, ..window })
}

/// The codes of a performer's cells `Earliest`, `Spread` and `Token`.
pub fn codes(left: Option<Window>) -> [u64; 3] {
    let Some(left) = left else { return [0; 3] };
    let plain = of_token(left).unwrap_or(left);
    [plain.earliest + 1, plain.latest - plain.earliest, u64::from(plain != left)]
}

pub fn window([earliest, spread, token]: [u64; 3]) -> Option<Window> {
    let earliest = earliest.checked_sub(1)?;
    let plain = Window { earliest, latest: earliest + spread };
    Some(if token == 0 { plain } else { as_token(plain) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_duration_is_taken_for_a_token() {
        let longest = Window { earliest: 0, latest: LONGEST_DURATION };
        assert_eq!(of_token(longest), None);
        for left in [None, Some(longest), Some(as_token(longest)), Some(as_token(Window::exactly(1)))] {
            assert_eq!(window(codes(left)), left);
        }
    }
}
