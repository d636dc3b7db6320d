//! Graphs and positions, in the formats that other programs write.

use serde_json::json;

use crate::Folder;

/// Each node's field `sees` becomes the sum of `mark` over its neighbours.
const MARKS: &str = "version = 1\nrules = ['sees = sum(mark)']\n[fields]\nmark = 0\nsees = 0";

/// The edges of `graph:FILE...` as `from>to`, found by running a model on it, and then the isolated nodes.
fn links(folder: &Folder, grid: &str) -> String {
    folder.write("marks.toml", MARKS);
    let table = |options: &str| {
        folder.run(&format!("{options} --rule marks.toml --grid graph:{grid} -o out.nodes.csv"));
        let mut reader = csv::Reader::from_path(folder.path("out.nodes.csv")).unwrap();
        reader
            .records()
            .map(|row| row.map(|row| (row[0].to_owned(), row[3].parse::<f64>().unwrap() as u32)).unwrap())
            .collect::<Vec<_>>()
    };
    let names: Vec<_> = table("-g 0").into_iter().map(|(name, _)| name).collect();
    let marks =
        names.iter().enumerate().map(|(index, name)| format!("\"{}\",{}\n", name.replace('"', "\"\""), 1 << index));
    folder.write("marks.csv", "node,mark\n".to_owned() + &marks.collect::<String>());
    let sums = table("marks.csv -g 1");
    let sees = |to: usize, from: usize| sums[to].1 >> from & 1 == 1;
    let mut found = Vec::new();
    for (from, to) in (0..names.len()).flat_map(|from| (0..names.len()).map(move |to| (from, to))) {
        match (sees(to, from), sees(from, to)) {
            (true, true) if names[from] <= names[to] => found.push(format!("{}-{}", names[from], names[to])),
            (true, false) => found.push(format!("{}>{}", names[from], names[to])),
            _ => {}
        }
    }
    let is_isolated = |&node: &usize| (0..names.len()).all(|other| !sees(node, other) && !sees(other, node));
    found.extend((0..names.len()).filter(is_isolated).map(|node| names[node].clone()));
    found.sort();
    found.join(" ")
}

/// Each case is the file's name with any choices and options, its text, and its links.
fn check(cases: &[(&str, &str, &str)]) {
    let folder = Folder::new();
    for (grid, text, expected) in cases {
        folder.write(grid.split([':', ' ']).next().unwrap(), text);
        assert_eq!(links(&folder, grid), *expected, "{grid}\n{text}");
    }
}

#[test]
fn the_endpoint_columns_are_found_among_others() {
    let path = "11-12 12-13";
    check(&[
        ("g", "t i j\n20 11 12\n40 12 13\n60 11 12\n", path),
        ("g", "# t i j\n20 11 12\n40 12 13\n", path),
        ("g", "31220 11 12\n31240 12 13\n31240 11 12\n", path),
        ("g", "31220\t11\t12\t2A\t2A\n31240\t12\t13\t2A\t1B\n", path),
        ("g", "2013-12-02 09:00,11,12\n2013-12-02 08:00,12,13\n", path),
        ("g", "11 12 31220\n12 13 31240\n", path),
        ("g", "4 5\n1 2\n2 4\n1 4\n1 2\n1 2\n", "1-2 1-4 2-4 3"),
        ("g", "time,first,second\n1,11,12\n2,12,13\n", path),
        ("g", ",0,1\n0,11,12\n1,12,13\n", path),
        ("g", "Unnamed: 0,p,q\n0,11,12\n1,12,13\n", path),
        ("g", "\"p\" \"q\"\n\"1\" 11 12\n\"2\" 12 13\n", path),
        ("g", "id;to_id;from_id\n1;12;11\n2;13;12\n", path),
        ("g", "source,target,tags\n11,12,a;b\n12,13,c;d\n", path),
        ("g", "source|target\n11|12\n12|13\n", path),
        ("g:callee,caller", "Calls in May\n\nline,caller,callee\n7,11,12\n7,12,13\n", path),
        ("g:1,3", "11,7,12\n12,7,13\n", path),
        ("g", "source,target\n11,12.0\n12,13.0\n14,\n", "11-12 12-13 14"),
        ("g", "\"from\",\"to\"\n\"a\",\"NA\"\n\"b\",NA\n", "NA-a b"),
        ("g", "infector,infectee\nNA,1\n1,2\nNA,3\n", "1-2 3"),
        ("g:na=name", "from,to\nNA,ZA\n", "NA-ZA"),
        ("g", "source,target\nsource,A\nA,sink\nsource,target\nA,B\nTotal,\n", "A-B A-sink A-source Total"),
        ("g", "source,target,weight\na,b,1\nTotal,,1\n", "a-b"),
        ("g", "caller,callee,duration1,duration2\n11,12,7,8\n12,13,8,9\n", path),
        ("g", "sex1,sex2,person1,person2\nM,F,11,12\nF,F,12,13\n", path),
        ("g", "worker,boss,valid_from,valid_to\n11,12,2020-01-01,2020-02-01\n12,13,2020-03-01,2020-04-01\n", path),
        ("g", "# Directed graph: x\n# FromNodeId\tToNodeId\n1\t2\n", "1>2"),
        ("g", "0,1\na,b\nb,c\n", "a-b b-c"),
        ("g", "u v\nv w\n", "u-v v-w"),
        ("g", "site,neighbour\nash,oak\noak,elm\n", "ash-oak elm-oak"),
        ("g:header=yes", "hunter,hunted\nash,oak\n", "ash-oak"),
        ("g:header=yes", "5 3\n1 2\n2 4\n1 4\n", "1-2 1-4 2-4 3 5"),
        ("g", "3\n0 1\n1 2\n", "0-1 1-2"),
        ("g:zeros=skip", "from,to,weight\na,b,0\nb,c,0.5\n", "a b-c"),
        ("g:sides=2", "user,film\n1,1\n2,1\n", "left1-right1 left2-right1"),
        ("g", "Source,Target,Type\na,b,Directed\nb,c,Undirected\n", "a>b b-c"),
    ]);
}

#[test]
fn unusual_node_names_are_preserved() {
    check(&[
        ("g", "{7F3A},{80B1}\n{80B1},<b>Bob</b>\n", "<b>Bob</b>-{80B1} {7F3A}-{80B1}"),
        ("g", "<b>Bob</b> {7F3A}\n", "<b>Bob</b>-{7F3A}"),
        ("g", "from,to\nRoom #5,Room\nRoom,Hall # B\n", "Hall # B-Room Room-Room #5"),
        ("g", "from,to\n#life,#golly\n#golly,%d\n", "#golly-#life #golly-%d"),
        ("g", "from,to\n(north,ash (south\n", "(north-ash (south"),
        ("g", "from,to\n\"a\r\nb\", \"c, d\"\n\"a\nb\",\"say \"\"hi\"\"\"\n", "a\nb-c, d a\nb-say \"hi\""),
        ("g", "Zo\u{eb},a\nZoe\u{308},b\n", "Zoë-a Zoë-b"),
        ("g", "007,7\n7,07\n", "007-7 07-7"),
        ("g", "\"Big\" Joe\tAl\n", "\"Big\" Joe-Al"),
    ]);
}

#[test]
fn graph_formats_keep_direction_bipartite_sides_and_isolated_nodes() {
    let graphml = |default: &str, more: &str| {
        format!(
            "<?xml version='1.0'?><graphml><key id='k' for='node' attr.name='name'/><graph edgedefault='{default}'>\
             <node id='a'><data key='k'>A&amp;B</data></node><node id='b'><data key='y'><node/></data></node>\
             <node id='c'/><edge source='a' target='b'/>{more}</graph></graphml>"
        )
    };
    let gexf = "<gexf><graph defaultedgetype='directed'><nodes><node id='0' label='a'/><node id='1' label='b'/>\
                <node id='2' label='c'/></nodes><edges><edge source='0' target='1'/>\
                <edge source='1' target='2' type='mutual'/></edges></graph></gexf>";
    let gml = "Creator \"x\"\ngraph\n[\n directed 1\n edge [ source 2 target 1 ]\n \
               node [ id 1 label \"Zo&#235;\" graphics [ id 9 ] ]\n\
               node [ id 2 label \"b ]\" ] # remark\n node [ id 3 ]\n]\n";
    let market = |kind: &str, rest: &str| format!("%%MatrixMarket matrix {kind}\n% remark\n{rest}");
    check(&[
        ("g", &graphml("directed", ""), "a>b c"),
        ("g --directed", &graphml("undirected", ""), "a-b c"),
        ("g:directed=no", &graphml("directed", ""), "a-b c"),
        ("g:names=name", &graphml("undirected", "<edge source='c' target='b' directed='true'/>"), "A&B-b c>b"),
        ("g", gexf, "0>1 1-2"),
        ("g:names=label", gexf, "a>b b-c"),
        ("g", gml, "3 b ]>Zoë"),
        ("g", "graph [ node [ id 0 label \"a\" ] node [ id 1 label \"a\" ] edge [ source 0 target 1 ] ]", "0-1"),
        ("g", "*Network x\n*Vertices 4\n1 \"a b\" 0.1 0.2\n2 c\n*Arcs\n1 2 1.0\n*Edges\n2 3\n", "3-c 4 a b>c"),
        ("g", "*vertices 3\n*arcslist\n1 2 3\n*Partition p\n*Vertices 3\n1\n1\n2\n", "1>2 1>3"),
        ("g", "*Vertices 3 1\n*Matrix\n1 0\n", "1-2 3"),
        ("g", &market("coordinate pattern general", "3 3 1\n1 2\n"), "1>2 3"),
        ("g --directed", &market("coordinate real symmetric", "3 3 2\n2 1 0.5\n3 1 0.0\n"), "1-2 3"),
        ("g", &market("coordinate integer general", "1 2 1\n1 1 4\n"), "column1-row1 column2"),
        ("g", &market("array real general", "2 2\n0\n1\n0\n0\n"), "2>1"),
        ("g", &market("array real symmetric", "3 3\n0\n0\n1\n0\n0\n0\n"), "1-3 2"),
        ("g", "% bip unweighted\n% 2 2 2\n1 1 \n2\t1 5\n", "left1-right1 left2-right1 right2"),
        ("g", "% asym positive\n1 2 3\n", "1>2"),
        ("g --directed", "% sym unweighted\n1 2\n", "1-2"),
        ("g.sif", "a pp b c\nd\n", "a-b a-c d"),
        ("g.sif", "a 1\tbinds to\tb 2\n", "a 1-b 2"),
        ("g.adjlist", "1 2 3\n2 3 4\n", "1-2 1-3 2-3 2-4"),
        ("g", "a b c\nb c\nc d\nd\n", "a-b a-c b-c c-d"),
        ("g:format=adjacency --directed", "a b c\n", "a>b a>c"),
    ]);
}

#[test]
fn a_matrix_is_not_read_as_an_edge_list() {
    check(&[
        ("g", ",a,b,c\na,0,1,0\nb,1,0,2.5\nc,0,2.5,0\n", "a-b b-c"),
        ("g", "name;b;a\na;1;0\nb;0;0\n", "a>b"),
        ("g", "\"X1\" \"X2\" \"X3\"\n\"1\" 0 1 0\n\"2\" 1 0 0\n\"3\" 0 0 0\n", "1-2 3"),
        ("g", ",0,1,2\n0,0,1,0\n1,1,0,0\n2,0,0,0\n", "0-1 2"),
        ("g", "a,b,c\n0,1,0\n1,0,1\n0,1,0\n", "a-b b-c"),
        ("g", "0,1,2\n0,1,0\n1,0,1\n0,1,0\n", "0-1 1-2"),
        ("g", "0 1 0\n0 0 1\n0 0 0\n", "0>1 1>2"),
        ("g", ",a,b,c\na,0,1,0\nb,,0,1\nc,,,0\n", "a-b b-c"),
        ("g", "person,chess,choir,judo\nann,1,0,0\nbob,x,x,\n", "ann-chess bob-chess bob-choir judo"),
        ("g:format=matrix", "2 0\n0 3\n0 0\n", "column0-row0 column1-row1 row2"),
        ("g", ",A,B,C,Total\nA,0,3,0,3\nB,2,0,0,2\nC,0,4,0,4\nTotal,2,7,0,9\n", "A-B C>B"),
        ("g", "1 2 1\n1 3 2\n2 3 1\n", "1-2 1-3 2-3"),
    ]);
}

#[test]
fn ambiguous_and_damaged_graphs_are_rejected_with_their_cause() {
    let folder = Folder::new();
    for (choices, text, cause) in [
        ("", "Ann Lee E1 {}\nBo Diaz E2 {}\n", "more than two names"),
        ("", "Ann Lee E1\nBo Diaz E2\n", "more than two names"),
        ("", "a,likes,b\nb,hates,c\n", "FILE:A,B"),
        ("", "0 11 12\n1 12 13\n2 13 11\n3 12 11\n4 13 12\n", "FILE:A,B"),
        ("", "hunter,hunted\nfox,hare\nowl,hare\nfox,vole\n", "header=yes"),
        ("", "Mentor,Mentee\nann,bob\nbob,cy\n", "header=yes"),
        ("", "node1,node2,from,to\nann,bob,2001,2005\n", "two pairs"),
        ("", "case,age,infector\n1,34,\n2,50,1\n3,21,1\n", "FILE:A,B"),
        ("", "species,site1,site2,site3\nrose,3,0,1\ndaisy,0,7,2\n", "format=matrix"),
        ("", "0 2 0 0\n0 0 3 0\n1 0 0 5\n0 0 4 0\n", "format=matrix"),
        ("", "userId,movieId\n1,1\n2,1\n", "sides=2"),
        ("", "from,to\nNA,ZA\n", "na=name"),
        ("", "from,to,weight\na,b,0\n", "zeros=skip"),
        ("", "from,to\na,b\nc,b # old friends\n", "line 3"),
        ("", "from,to\n#a,b\nb,c\n", "like a comment"),
        ("", "5 4\n4 3\n3 2\n2 1\n1 5\n", "size of the graph"),
        ("", "a,b\nc,\"d\ne,f\n", "line 2: this quote is not closed"),
        ("", "strict digraph {\na -> b\n}\n", "DOT"),
        ("", "{\"nodes\": []}", "JSON"),
        ("", "<!DOCTYPE html>\n<html><p>Not found</p></html>", "HTML"),
        ("", "<graphml><graph><node id='a'/>", "cut short"),
        ("", "<graphml><graph/><graph/></graphml>", "more than one graph"),
        ("", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedge"),
        ("", "graph [\n node [ id 0 ]\n edge [ source 0 target 1 ]\n]", "line 3: no node has the id `1`"),
        ("", "*Vertices 2\n*Edges\n1 3\n", "from 1 to 2"),
        ("", "*Vertices 999999999999\n", "nodes"),
        ("", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "promise 2"),
        (":sorce,target", "source,target\na,b\n", "did you mean source?"),
        (":colour=red", "a,b\n", "means nothing"),
    ] {
        folder.write("edges.txt", text);
        let message = folder.error(&format!("--rule sir --grid graph:edges.txt{choices}"));
        assert!(message.contains("edges.txt") && message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn the_summary_says_how_a_graph_was_read() {
    let folder = Folder::new();
    folder.write("contacts.csv", "t,i,j,room\n20,a1,b1,x\n40,b1,c1,x\n60,a1,b1,y\n");
    let options = "--rule sis --set first_cases=1 --grid graph:contacts.csv -g 1";
    let line = "read        contacts.csv as graph: edge list, 3 rows; used i, j; left out t, room; undirected\n";
    assert!(folder.stdout(&format!("run {options}")).starts_with(line));
    let read = &folder.run("--soup --grid graph:contacts.csv -g 1")["read"][0];
    assert_eq!(
        [&read["rows"], &read["used"], &read["left_out"]],
        [&json!(3), &json!(["i", "j"]), &json!(["t", "room"])]
    );
}

#[test]
fn a_start_gives_each_node_one_state() {
    let folder = Folder::new();
    folder.write("g.csv", "from,to\nAnn Lee,Zoë\nZoë,Bo\n");
    let infected = |text: &str| {
        folder.write("start.csv", text);
        folder.run("start.csv --rule sir --grid graph:g.csv -g 0")["states"]["infected"].clone()
    };
    assert_eq!(infected("node,state\nBo,infected\nBo,infected\n"), 1);
    assert_eq!(infected("Cases\n,class,id,State\n0,2A,Ann Lee,infected\n1,1B,Zoe\u{308},Infected\n"), 2);
    for (text, cause) in [
        ("node,state\nBo,infected\nZoë,infected\nBo,recovered\n", "line 4: an earlier row gives `Bo` another state"),
        ("node,stat\nBo,infected\n", "did you mean state?"),
    ] {
        folder.write("start.csv", text);
        assert!(folder.error("start.csv --rule sir --grid graph:g.csv").contains(cause), "{text}");
    }
}

#[test]
fn nodes_within_range_are_joined() {
    let folder = Folder::new();
    for (text, rest, edges) in [
        ("0 0\n3 4\n6 8\n20 0\n", ",5", 2),
        ("Field 3\nName;Y;X\na;0;0\nb;4;2,5\nc;8;6\nd;0;20\n", ",6", 2),
        ("x,y,depth\n0,0,0\n0,1,0\n0,0,9\n", ":z=depth,2", 1),
        ("id,lat,lon\na,60,10\nb,60,10.001\nc,60.0005,10.001\nd,60,10.003\n", ",60", 2),
        ("stop_lon,stop_lat\n179.999,0\n-179.999,0\n", ",223", 1),
        ("lon,lat\n0,89.999\n180,89.999\n", ",224", 1),
        // A degree is 111,319 m along the equator, and 110,574 m from it to the north.
        ("lon,lat\n0,0\n1,0\n0,1\n", ",110573", 0),
        ("lon,lat\n0,0\n1,0\n0,1\n", ",110575", 1),
        ("X,Y\n0,0\n1,0\n0,1\n", ":lon=X,lat=Y,111320", 2),
        // From the equator to the pole it is 10,001,966 m.
        ("lon,lat\n0,0\n0,90\n", ",10001965", 0),
        ("lon,lat\n0,0\n0,90\n", ",10001967", 1),
    ] {
        folder.write("places.csv", text);
        let run = folder.run(&format!("--rule sensors --grid graph:positions:places.csv{rest} -g 1 -o out.svg"));
        assert_eq!(run["edges"], edges, "{text}{rest}");
    }
    for (text, cause) in [("name,x,y\na,0,0\na,1,1\n", "twice"), ("X,Y\n8.51,47.3\n8.52,47.4\n", "look like degrees")] {
        folder.write("places.csv", text);
        assert!(folder.error("--rule sensors --grid graph:positions:places.csv,500").contains(cause), "{text}");
    }
}

#[test]
fn a_long_list_numbers_its_nodes_as_they_appear_on_any_number_of_threads() {
    let folder = Folder::new();
    let name = |node: usize| if node.is_multiple_of(3) { format!("n{node}") } else { node.to_string() };
    let (mut text, mut order) = ("from,to,remark\n".to_owned(), Vec::new());
    for row in 0..30_000 {
        let ends = [row * 7 % 9001, row * row % 8999].map(name);
        let count = if row % 100 == 0 { 1 } else { 2 };
        let filler = "some words to fill the row".repeat(2);
        text += &format!("{}{},{filler}\n", ends[..count].join(","), ",".repeat(2 - count));
        order.extend_from_slice(&ends[..count]);
    }
    let mut seen = std::collections::HashSet::new();
    order.retain(|name| seen.insert(name.clone()));
    folder.write("g.csv", text);
    let runs = [1, 3]
        .map(|threads| folder.stdout(&format!("run --soup --grid graph:g.csv --seed 1 -g 1 --threads {threads} -o -")));
    assert!(runs[0] == runs[1] && runs[0].lines().skip(1).map(|line| line.split(',').next().unwrap()).eq(&order));
}
