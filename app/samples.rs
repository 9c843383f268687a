//! The sample projects, built into the binary.

#[derive(Debug, PartialEq)]
pub struct Sample {
    /// The name of its file, without the extension.
    pub file: &'static str,
    pub name: &'static str,
    /// What a newcomer can try with it.
    pub summary: &'static str,
    pub text: &'static str,
}

macro_rules! sample {
    ($file:literal, $name:literal, $summary:literal) => {
        Sample {
            file: $file,
            name: $name,
            summary: $summary,
            text: include_str!(concat!("../sample-projects/", $file, ".ron")),
        }
    };
}

pub const SAMPLES: &[Sample] = &[
    sample!(
        "distributor",
        "Distributor",
        "Receivers share one distributor. Watch two of them collect at once, then synthesise the settings that \
              make them take turns."
    ),
    sample!(
        "corridor",
        "Corridor",
        "Two vehicles share one aisle. Watch them collide and lock each other up, then synthesise the traffic rules."
    ),
    sample!(
        "plant",
        "Plant",
        "Vehicles serve a machine shop on a ring road. Find where they collide, and get rules against that and gridlock."
    ),
    sample!(
        "cell",
        "Machining cell",
        "Two robot arms serve a machine tool. Synthesise settings that keep them apart, then change the product \
              and synthesise again."
    ),
    sample!(
        "charger",
        "Shared charger",
        "Carts run at their own pace and share one charger. See what fairness has to promise so that each gets its turn."
    ),
    sample!(
        "auction",
        "Auction",
        "An auctioneer and its bidders talk by messages. Play the saved scenarios, then watch why not everyone wins."
    ),
    sample!(
        "dock-booking",
        "Dock booking",
        "Trucks book a dock by message. Random runs look fine; check it to find the race, then mend one condition."
    ),
    sample!(
        "packing-line",
        "Packing line",
        "Packers draw on one stock. Check a deadline, and see how writes in the same round add up."
    ),
    sample!(
        "shuttle",
        "Shuttle",
        "Trips take energy, and money buys more. Plot the least budgets that finish the job, and click one to play it."
    ),
    sample!(
        "patrol",
        "Patrol",
        "Two robots guard a gate and take turns to charge. Play the intruder against their strategy."
    ),
    sample!(
        "sorter",
        "Sorter",
        "A diverter must reject flaws that only a scanner sees. Check, then ask whether their own views suffice."
    ),
    sample!(
        "leach",
        "Sensor cluster",
        "Three sensors take turns as cluster head. Sweep the iterations to see where a battery of 80 stops sufficing."
    ),
    sample!(
        "jamming",
        "Jamming",
        "One node sends while the others jam. Plot its chance against their number, then play its strategy."
    ),
    sample!(
        "pick-and-place",
        "Pick and place",
        "Grippers slip. Ask for the chance of filling an order in time, and see when the arms should hurry."
    ),
    sample!("lock", "Lock", "Robots share one tool. Prove that no two ever use it at once, however many there are."),
    sample!(
        "airline",
        "Airline",
        "Customers book seats. Prove for any number of them that none is sold twice, and read the lemmas that it takes."
    ),
    sample!("crowd", "Crowd", "A platform is safe in every check up to six visitors. Try to prove it for any number."),
];
