//! Series and positions, as people really save them.

use serde_json::json;

use crate::Folder;
use crate::experiments::rows;

const IDLE: &str = "version = 1\nrules = []\ngrid = 'box:9x9'\n[inputs]\nnews = 0\n[fields]\nland = { missing = 7, limits = [0, 2000] }\nsea = 0";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("idle.toml", IDLE);
    folder
}

fn column(folder: &Folder, options: &str, file: &str, name: &str) -> String {
    folder.run(&format!("--rule idle.toml {options} -o {file}"));
    rows(&folder.read(file)).iter().map(|row| row[name]).collect::<Vec<_>>().join(" ")
}

#[test]
fn other_lists_of_a_graph_are_not_taken_for_its_edges() {
    let folder = folder();
    for (text, cause) in [
        ("Ann Lee E1 {}\nBo Diaz E2 {}\n", "more than two names"),
        ("Ann Lee E1\nBo Diaz E2\n", "more than two names"),
        ("graph [\n  node [\n    id 0\n  ]\n]\n", "GML"),
        ("strict digraph {\na -> b\n}\n", "DOT"),
        ("*vertices 2\n1 a\n2 b\n", "Pajek"),
    ] {
        folder.write("edges.txt", text);
        assert!(folder.error("--rule sir --grid graph:edges.txt").contains(cause), "{text}");
    }
}

#[test]
fn every_spelling_of_a_series_is_the_same_series() {
    let folder = folder();
    for text in [
        "0.5\n-1\n2\n",
        "news\n0,5\n-1\n2\n",
        "Shocks\n0,5\n-1\n2\n",
        "\u{feff}News, daily;;\r\n;;\r\nDatum;News;Note\r\n28.02.2024;0,5;a\r\n\r\n29.02.2024;-1;\r\n01.03.2024;2;\"b;c\"\r\n",
        "News\ndate,news\n2024-01-01,0.5\n2024-01-02,-1\n2024-01-03,2\n",
        "\tnews\tother\n0\t0.5\t9\n1\t-1\t9\n2\t2\t9\n",
        "generation,news\n0,9\n1,0.5\n2,-1\n3,2\n",
        "year news\n1990 .5\n1991 -1\n1992 2\n",
    ] {
        folder.write("news.csv", text);
        assert_eq!(column(&folder, "--input news=news.csv", "out.csv", "news"), "0 0.5 -1 2", "{text}");
    }
    assert_eq!(column(&folder, "--input news=news.csv:year", "out.csv", "news"), "0 1990 1991 1992");
    assert!(folder.error("--rule idle.toml --input news=news.csv -g 4").contains("3 values"));
}

#[test]
fn doubtful_series_are_refused_by_name() {
    let folder = folder();
    for (text, cause) in [
        ("day,shock\n1,2\n", "the columns are day, shock"),
        ("1,2\n2,3\n", "needs a header"),
        ("day,news\n1,0,5\n", "3 columns"),
        ("day,news\n1,2\n3,4\n", "generation 2"),
        ("day,news\n1,2\n2,\n3,4\n", "generation 2"),
        ("day,news\n2,2\n1,4\n", "not after"),
        ("date,news\n2024-01-02,2\n2024-01-01,4\n", "oldest first"),
        ("name,news\na,2\nTotal,2\n", "sums up"),
        ("day;news\n1;987\n2;1.234\n", "thousands"),
        ("news\n950\n\"1,200\"\n", "thousands"),
        ("day\tnews\n1\t950\n2\t1.200\n", "thousands"),
        ("value\nNA\n2\n", "generation 1"),
        ("id,news\n#1,1\n2,2\n", "like a comment"),
        ("day,news\n1,1\n\nday,news\n1,7\n", "not a number"),
        ("date,news\n20200201,1\n20200131,2\n", "oldest first"),
        ("place,seen on,news\na,\"Jan 03, 2020\",1\na,\"Jan 02, 2020\",2\n", "oldest first"),
        ("time,news\n2024-01-01T10:00,1\n2024-01-01T09:00,2\n", "oldest first"),
        ("date,news\n03-Jan-24,1\n02-Jan-24,2\n", "oldest first"),
        ("news,news\n1,2\n", "two columns"),
    ] {
        folder.write("shocks.csv", text);
        let message = folder.error("--rule idle.toml --input news=shocks.csv");
        assert!(message.contains("shocks.csv") && message.contains(cause), "{message}");
    }
}

#[test]
fn nodes_within_range_are_joined() {
    let folder = folder();
    for (text, range) in [
        ("0 0\n3 4\n6 8\n20 0\n", 5),
        ("Field 3\nName;Y;X\na;0;0\nb;4;2,5\nc;8;6\nd;0;20\n", 6),
        ("id,lat,lon\na,60,10\nb,60,10.001\nc,60.0005,10.001\nd,60,10.003\n", 60),
    ] {
        folder.write("places.csv", text);
        let run = folder.run(&format!("--rule sensors --grid graph:positions:places.csv,{range} -g 1 -o out.svg"));
        assert_eq!([&run["nodes"], &run["edges"]], [&json!(4), &json!(2)], "{text}");
    }
    folder.write("places.csv", "name,x,y\na,0,0\na,1,1\n");
    assert!(folder.error("--rule sensors --grid graph:positions:places.csv,1").contains("twice"));
}
