//! Projects in, PRISM text out.

use expect_test::expect;

use super::{Checked, Prism, prism};
use crate::chance::tests::sketch;
use crate::check::Question;
use crate::compile::compile;
use crate::control::Control;
use crate::source::Options;

fn export(lines: &str, formulas: &[&str]) -> Checked<Prism> {
    let options = Options { formulas: formulas.iter().map(|&text| text.to_owned()).collect(), ..Options::default() };
    let model = compile(&sketch(lines), &options).unwrap();
    prism(&model, &Question::whole(&model).properties, &Control::default())
}

const PENNIES: &str = "
    template A
    start > heads | | | won | does(B.heads)
    start > tails | | | won @ 1/3 | does(B.tails) | | start @ 2/3 | does(B.tails)
    template B
    here > heads | | | here
    here > tails | | | here";

#[test]
fn agents_that_write_a_variable_share_its_module() {
    let lines = "var x | 0..2 \n template A \n up > go | | | down @ 0.25 | | x += 1 | down @ 0.75 \n template B \n a > go | | x > 0 | b | | | c";
    let written = export(lines, &["Pmin=? [F<=3 B.b]", "P>0.5 [(X x == 1) or (!B.c U B.b)]"]).unwrap();
    expect![[r#"
        mdp

        module World_module
          [step] true -> true;
        endmodule

        module A_module
          A_state : [0..1] init 0; // 0 up, 1 down
          x : [0..2] init 0;
          [step] (!(A_state!=0)) -> 1/4 : (A_state'=1) & (x'=(x+1)) + 3/4 : (A_state'=1);
          [step] (A_state!=0) -> true;
        endmodule

        module B_module
          B_state : [0..2] init 0; // 0 a, 1 b, 2 c
          [step] ((B_state=0) & (0<x)) -> (B_state'=1);
          [step] ((B_state=0) & (0<x)) -> (B_state'=2);
          [step] (!((B_state=0) & (0<x))) -> true;
        endmodule

        label "is_B_b" = (B_state=1);
        label "is_x_1" = (x=1);
        label "is_not_B_c" = (!(B_state=2));
        "Pmin_F_3_B_b": Pmin=? [ F<=3 "is_B_b" ];
        "P_0_5_X_x_1_or_B_c_U_B_b": P>5/10 [ ((X "is_x_1") | ("is_not_B_c" U "is_B_b")) ];
    "#]]
    .assert_eq(&(written.model + &written.properties));
}

#[test]
fn choices_on_both_sides_make_a_concurrent_game() {
    let written = export(PENNIES, &["<A> Pmax=? [X A.won]", "P>=0.1 [F A.won]", "EF A.won"]).unwrap();
    expect![[r#"
        // Note: the property EF A.won has no probability, and is left out.

        csg

        player player__0 World_moves endplayer
        player player__1 A_moves endplayer
        player player__2 B_moves endplayer

        module World_moves
          [World_wait] true -> true;
        endmodule

        module A_moves
          [A_heads] (!(A_state!=0)) -> true;
          [A_tails] (!(A_state!=0)) -> true;
          [A_wait] (!((!(A_state!=0)) | (!(A_state!=0)))) -> true;
        endmodule

        module B_moves
          [B_heads] true -> true;
          [B_tails] true -> true;
        endmodule

        module A_module
          A_state : [0..1] init 0; // 0 start, 1 won
          [A_heads, B_heads] (!(A_state!=0)) -> (A_state'=1);
          [A_tails, B_tails] (!(A_state!=0)) -> 1/3 : (A_state'=1) + 2/3 : true;
        endmodule

        label "is_A_won" = (A_state!=0);
        "A_Pmax_X_A_won": <<player__1>> Pmax=? [ X "is_A_won" ];
        "P_0_1_F_A_won": !(<<player__0, player__1, player__2>> P<1/10 [ F "is_A_won" ]);
    "#]]
    .assert_eq(&(written.model + &written.properties));
}

#[test]
fn what_prism_lacks_is_named() {
    let open = format!("{PENNIES} \n here > dither | | | here | | | there");
    let overflowing = "var x | 0..1 \n here > go | | | here | | x += 1";
    for (lines, formula, complaint) in [
        (open.as_str(), "<A> Pmax=? [F A.won]", "the opponents choose among outcomes"),
        (PENNIES, "P>0 [F K(A, A.won)]", "K(A, A.won) in or around a probability"),
        ("var x | 0..9999999999", "P>0 [F x == 1]", "a number beyond 2^31"),
        (overflowing, "P>0 [F x == 1]", "a model fault, and one is reachable"),
        ("var x | 0..1", "P>0 [F 1 / x == 1]", "a model fault, and one is reachable"),
    ] {
        let refusal = export(lines, &[formula]).unwrap_err().to_string();
        assert!(refusal.contains(complaint), "{refusal}");
    }
}
