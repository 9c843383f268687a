//! The page and the JUnit file.

use quick_xml::events::Event;

use crate::{DISTRIBUTOR, Folder};

/// Each element as its name and the values of its attributes. The text must be well-formed XML.
fn elements(xml: &str) -> Vec<String> {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                let values = tag.attributes().map(|attribute| attribute.unwrap().value.into_owned());
                let words = [tag.name().0.to_vec()].into_iter().chain(values);
                found.push(String::from_utf8(Vec::from_iter(words).join(&b' ')).unwrap());
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

fn with_sample(name: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("sample {name}"));
    folder
}

#[test]
fn junit_counts_failures_and_lets_no_unfinished_check_pass() {
    let folder = Folder::new();
    assert_eq!(folder.run("check distributor.ron --junit out.xml").status, 1);
    let found = elements(&folder.read("out.xml"));
    assert_eq!(found[..2], ["testsuites 6 4 0", "testsuite Distributor 6 4 0 0"]);
    let exclusive = found.iter().position(|element| element == "testcase distributor.properties exclusive").unwrap();
    assert!(found[exclusive + 1].starts_with("failure fails "), "{found:?}");
    assert!(found.contains(&"property Reachable states 106".to_owned()));
    assert_eq!(folder.run("check distributor.ron --junit out.xml --timeout 0").status, 3);
    assert_eq!(elements(&folder.read("out.xml"))[0], "testsuites 6 0 6");
    // Not even the properties are known before an ISPL file has been read.
    assert_eq!(folder.run("convert distributor.ron slow.ispl --set N=30").status, 0);
    assert_eq!(folder.run("check slow.ispl --junit out.xml --timeout 0").status, 3);
    assert!(!elements(&folder.read("out.xml"))[0].ends_with(" 0"));
}

#[test]
fn the_page_has_diagrams_verdicts_runs_and_settings_and_needs_no_other_file() {
    let folder = Folder::new();
    folder.run("check distributor.ron --report drawn.html");
    let page = folder.read("drawn.html");
    for part in [
        "<svg",
        "✗ fails</b> × 4",
        "Two receivers never collect at once.",
        "Receiver[2].state: trying → collecting",
        "The loop begins",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("<link"));
    folder.run(
        "synthesize distributor.ron --configure Receiver.collect,Receiver.stay --save-as turns --output turns.ron",
    );
    assert_eq!(folder.run("check turns.ron --configuration turns --report turns.html").status, 0);
    assert!(folder.read("turns.html").contains("<th>Receiver</th><td><code>collect</code></td>"));
}

#[test]
fn each_kind_of_answer_is_reported() {
    for (sample, options, part) in [
        ("auction", "", "auction.scenarios"),
        ("crowd", "--set N=any", r#"<property name="N" value="any"/>"#),
        ("shuttle", "", "money"),
        ("jamming", "--set N=2 --set STEPS=6", "0.03432"),
        ("corridor", "", r#"name="no_collision""#),
    ] {
        let folder = with_sample(sample);
        let ran = folder.run(&format!("check {sample}.ron {options} --junit out.xml --report out.html"));
        assert!(ran.status < 2 && folder.read("out.xml").contains(part), "{ran:?}");
        assert!(elements(&folder.read("out.xml")).len() > 2 && folder.read("out.html").contains("<svg"));
    }
}

#[test]
fn a_users_text_stays_text() {
    let (folder, text) = (Folder::new(), r#"</title></svg><script>\"&\u{1}"#);
    let project = DISTRIBUTOR.replace("\"exclusive\"", &format!("\"{text}\"")).replacen(
        "\"Distributor\"",
        &format!("\"{text}\""),
        1,
    );
    folder.write("odd.ron", project.replace("Two receivers", text));
    assert_eq!(folder.run("check odd.ron --junit out.xml --report out.html").status, 1);
    assert!(elements(&folder.read("out.xml")).iter().all(|element| !element.starts_with("script")));
    let page = folder.read("out.html");
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;&quot;&amp;\u{fffd}"));
}

#[test]
fn a_report_never_replaces_the_model() {
    let folder = Folder::new();
    assert_eq!(folder.run("check distributor.ron --report distributor.ron").status, 2);
    assert_eq!(folder.read("distributor.ron"), DISTRIBUTOR);
}
