//! The samples with messages do what their comments say.

use serde_json::json;

use crate::Folder;

const AUCTION: &str = include_str!("../../sample-projects/auction.ron");
const DOCK: &str = include_str!("../../sample-projects/dock-booking.ron");

fn holding(project: &str) -> Folder {
    let folder = Folder::new();
    folder.write("it.ron", project);
    folder
}

#[test]
fn the_auction_ends_with_one_winner_at_most() {
    let ran = holding(AUCTION).run("check it.ron --json");
    assert_eq!(ran.verdicts(), ["holds", "holds", "fails"]);
    let names = Vec::from_iter((0..3).map(|index| ran.json()["properties"][index]["name"].clone()));
    assert_eq!(names, ["terminates", "one_winner", "everyone_wins"]);
    assert_eq!((ran.status, ran.stderr.as_str()), (1, ""));
}

#[test]
fn the_auction_replays_its_two_scenarios() {
    let scenarios = holding(AUCTION).run("check it.ron --json").json()["scenarios"].clone();
    let verdicts = [0, 1].map(|index| json!([scenarios[index]["name"], scenarios[index]["verdict"]]));
    assert_eq!(verdicts, [json!(["three_wait", "holds"]), json!(["one_refuses", "holds"])]);
    let ran = holding(&AUCTION.replace("Bidder[3].refuse", "Bidder[3].propose(1)")).run("check it.ron --json");
    assert_eq!(ran.json()["scenarios"][1]["verdict"], "fails");
}

#[test]
fn the_auction_needs_a_fair_timeout() {
    let folder = holding(&AUCTION.replace("weakly_fair: [\"time_out\"],", ""));
    assert_eq!(folder.run("check it.ron --set N=2 --json").verdicts(), ["fails", "holds", "fails"]);
}

#[test]
fn a_full_mailbox_names_the_capacity_to_raise() {
    let ran = holding(&AUCTION.replace("mailbox: \"2\"", "mailbox: \"1\"")).run("check it.ron --set N=1");
    assert_eq!(ran.status, 2);
    let complaint =
        "the mailbox from Auctioneer to Bidder[1] is full; raise the mailbox capacity of Bidder, which is 1";
    assert!(ran.stdout.contains(complaint) && ran.stdout.contains("Auctioneer.time_out"), "{ran:?}");
}

#[test]
fn the_race_at_the_dock_is_found_and_one_condition_mends_it() {
    assert_eq!(holding(DOCK).run("check it.ron --json").verdicts(), ["fails", "holds", "holds"]);
    let crash = "count(t in Truck:Truck[t].loading)>1";
    let random = holding(DOCK).command("simulate it.ron --steps 3000 --until").arg(crash).output().unwrap();
    assert!(String::from_utf8(random.stdout).unwrap().contains("has not held yet"));
    let mended = DOCK.replace("\"clock == PATIENCE\"", "\"clock == PATIENCE and not has arrived from holder\"");
    assert_eq!(holding(&mended).run("check it.ron").status, 0);
}

#[test]
fn synthesis_finds_a_setting_that_reads_a_mailbox() {
    let folder = holding(&DOCK.replace("value: 30", "value: 1"));
    let ran = folder.run("synthesize it.ron --configure Dock.revoke --output mended.ron --json");
    assert_eq!(ran.json()["verdict"], json!("configurable"), "{ran:?}");
    assert!(folder.read("mended.ron").contains("inbox(Truck[1])"), "{ran:?}");
    assert_eq!(folder.run("check mended.ron --json").verdicts(), ["holds"; 3]);
}
