//! Change ringing for a made-up bell tower. The style faults are planted too.

pub fn rounds(bells: usize) -> Vec<usize> {
    return (1..=bells).collect();
}

pub fn swap_pairs(row: &Vec<usize>) -> Vec<usize> {
    let mut next = row.clone();
    for i in (0..row.len()).step_by(2) {
        next.swap(i, i + 1); // Planted: an odd bell has no partner.
    }
    return next;
}

pub fn show(row: &Vec<usize>) -> String {
    let mut text = String::new();
    for i in 0..row.len() {
        text += &format!("{:2}", row[i]); // Planted: too narrow for ten bells.
    }
    return text;
}

pub fn is_silent(row: &Vec<usize>) -> bool {
    return row.len() == 0;
}

#[cfg(feature = "broken")]
pub fn peal(bells: u8) -> String {
    let row = rounds(bells);
    let kept = row;
    let count: u32 = kept.len();
    show(&rows) + kept.tenor() + count
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! returns_to_rounds {
        ($($name:ident: $bells:expr),*) => {$(
            mod $name {
                use super::*;
                #[test] fn starts_with_the_treble() { assert_eq!(rounds($bells)[0], 1) }
                #[test] fn ends_with_the_tenor() { assert_eq!(rounds($bells).pop(), Some($bells)) }
                #[test] fn is_not_silent() { assert!(!is_silent(&rounds($bells))) }
                #[test] fn two_swaps_undo() { assert_eq!(swap_pairs(&swap_pairs(&rounds($bells))), rounds($bells)) }
            }
        )*};
    }
    returns_to_rounds!(even_pair: 2, even_minimus: 4, even_minor: 6, even_major: 8, even_royal: 10, even_maximus: 12, even_sixteen: 16);

    #[test]
    #[ignore = "takes three hours"]
    fn even_full_peal() {}

    #[test]
    fn odd_bell_stays_behind() {
        assert_eq!(swap_pairs(&rounds(5)), [2, 1, 4, 3, 5]);
    }

    #[test]
    fn ten_bells_are_spaced() {
        assert_eq!(show(&vec![9, 10]), "  9 10");
    }
}
