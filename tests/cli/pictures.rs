use crate::{DISTRIBUTOR, Folder};

#[test]
fn a_picture_has_the_diagram_that_is_asked_for() {
    let folder = Folder::new();
    for (arguments, present, absent) in [
        ("distributor.ron out.svg", ">collecting<", "sees its own"),
        ("distributor.ron out.svg --diagram Distributor", ">full<", ">collecting<"),
        ("distributor.ron out.svg --diagram system", ">sees its own go<", ">full<"),
        ("bridge.ispl out.svg", "<polygon", "sees"),
    ] {
        assert_eq!(folder.run(&format!("convert {arguments}")).status, 0);
        assert!(folder.read("out.svg").contains(present) && !folder.read("out.svg").contains(absent), "{arguments}");
    }
    let ran = folder.run("convert distributor.ron out.svg --diagram Sender");
    assert!(ran.status == 2 && ran.stderr.contains("try Distributor, Receiver, system"), "{ran:?}");
}

#[test]
fn names_stay_text_even_in_a_project_that_does_not_compile() {
    let folder = Folder::new();
    folder.write("odd.ron", DISTRIBUTOR.replace("\"trying\"", r#""<b>&\"待\u{1}""#));
    assert_eq!(folder.run("convert odd.ron odd.svg").status, 0);
    assert!(folder.read("odd.svg").contains(">&lt;b&gt;&amp;&quot;待\u{fffd}</text>"));
}

#[test]
fn a_png_has_a_coloured_state_where_the_svg_has_it() {
    let folder = Folder::new();
    folder
        .write("one.ron", r#"(version: 1, templates: [(name: "A", states: [(name: "s", at: (0, 0), colour: Red)])])"#);
    assert_eq!([folder.run("convert one.ron one.svg").status, folder.run("convert one.ron one.png").status], [0, 0]);
    let (svg, png) = (folder.read("one.svg"), image::open(folder.path("one.png")).unwrap().into_rgb8());
    let state = svg.lines().rfind(|line| line.starts_with("<rect")).unwrap();
    let attribute = |name: &str| state.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap();
    let [x, y] = ["x", "y"].map(|name| attribute(name).parse::<f32>().unwrap());
    let [red, green, blue] = png.get_pixel((x as u32 + 15) * 2, (y as u32 + 21) * 2).0;
    assert_eq!(format!("#{red:02x}{green:02x}{blue:02x}"), attribute("fill"));
    assert!(red > green);
}

#[test]
fn the_floor_plan_is_not_replaced_by_a_picture_nor_lost_by_a_move() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("site")).unwrap();
    folder.write(
        "site/hall.ron",
        DISTRIBUTOR.replace("version: 1,", r#"version: 1, floor: (picture: (path: "hall.png")),"#),
    );
    folder.write("site/hall.png", "the plan");
    let ran = folder.run("convert site/hall.ron site/../site/hall.png");
    assert!(ran.status == 2 && ran.stderr.contains("the project's floor plan"), "{ran:?}");
    assert_eq!(folder.read("site/hall.png"), "the plan");
    assert_eq!(folder.run("convert site/hall.ron hall.png").status, 0);
    assert_eq!(folder.run("convert site/hall.ron moved.ron").status, 0);
    assert!(folder.read("moved.ron").contains(r#"path: "site/hall.png""#));
}
