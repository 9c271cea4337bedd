//! `--report`: Markdown, CSV and HTML.

use std::collections::HashMap;

use base64::Engine;

use crate::support::Project;

const ALL_FORMATS: [&str; 6] = ["--report", "r.md", "--report", "r.csv", "--report", "r.html"];

fn csv_rows(project: &Project) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(project.path("r.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn pictures(page: &str) -> Vec<image::RgbImage> {
    let decode = |rest: &str| {
        let png = base64::engine::general_purpose::STANDARD.decode(rest.split('"').next().unwrap()).unwrap();
        image::load_from_memory(&png).unwrap().into_rgb8()
    };
    page.split("data:image/png;base64,").skip(1).map(decode).collect()
}

#[test]
fn a_measured_run_is_told_in_every_format() {
    let project = Project::portable_with(
        "//@ scale n in 64, 256
        //@ global n
        //@ bytes 8 * n
        //@ flops n
        //@ compare
        kernel void twice(global const float *x, global float *y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }
        kernel void added(global const float *x, global float *y) { int i = get_global_id(0); y[i] = x[i] + x[i]; }",
    );
    let run = project
        .run(&[&ALL_FORMATS[..], &["--time", "0.2", "--seed", "4711", "-D", "TILE=8"]].concat())
        .exits(0);

    let rows = csv_rows(&project);
    assert_eq!(rows.iter().map(|row| row["variant"].clone()).collect::<Vec<_>>(), run.column("name"));
    for row in &rows {
        let variant = run.variant(&row["variant"]);
        let median: f64 = row["median_ns"].parse().unwrap();
        assert!((median - variant["time_ns"]["median"].as_f64().unwrap()).abs() <= 1.0);
        assert_eq!(variant["verdict"], *row["verdict"]);
        assert_eq!((&*row["seed"], &*row["options"]), ("4711", "'-DTILE=8"));
    }
    let (page, markdown) = (project.read("r.html"), project.read("r.md"));
    let device = run.json()["device"]["name"].as_str().unwrap().to_owned();
    for fact in [
        &device,
        &rows[0]["driver"],
        "4711",
        "-DTILE=8",
        "define TILE = 8",
        "one per work-item",
        "x[i] + x[i]",
    ] {
        assert!(page.contains(fact) && markdown.contains(fact), "{fact}");
    }
    for plot in
        ["Time against n", "Median time, n = 64", "Median time, n = 256", "Distribution of", "Roofline of"]
    {
        assert!(page.contains(&format!("aria-label=\"{plot}")), "{plot}");
    }
    for unwanted in ["<script", "<link", "http://", "https://", "url(", "\"NaN", "NaN,"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn two_dimensional_outputs_are_pictured() {
    let project = Project::portable_with(
        "//@ global 4, 2
        //@ arg heat[2, 4]
        //@ arg rgba[2, 4]
        kernel void draw(global float *heat, global uchar4 *rgba) {
            int x = get_global_id(0), y = get_global_id(1);
            heat[y * 4 + x] = x == 1 ? NAN : y * 4 + x;
            rgba[y * 4 + x] = (uchar4)(x * 10, y * 20, 7, 255);
        }",
    );
    project.once(&["--report", "r.html"]).exits(0);
    let [heat, rgba] = &pictures(&project.read("r.html"))[..] else { panic!("expected two pictures") };
    let light = |x, y| heat[(x, y)].0.map(u32::from).iter().sum::<u32>();
    assert!(light(0, 0) < light(0, 1) && light(0, 1) < light(3, 1));
    assert_eq!(heat[(1, 0)].0, [255, 0, 255]);
    assert_eq!((rgba.dimensions(), rgba[(3, 1)].0), ((4, 2), [30, 20, 7]));
}

#[test]
fn a_wrong_output_is_pictured_beside_what_was_wanted_and_one_wrong_value_survives_scaling() {
    let project = Project::portable_with(
        "//@ global 2048, 4
        //@ arg in[4, 2048] = col
        //@ arg out[4, 2048]
        //@ expect out = in[row, col]
        kernel void copy(global const int *in, global int *out) {
            int i = get_global_id(1) * 2048 + get_global_id(0);
            out[i] = i == 2048 + 7 ? 4094 : in[i];
        }",
    );
    project.once(&ALL_FORMATS).exits(1);
    let [input, got, want, map] = &pictures(&project.read("r.html"))[..] else {
        panic!("expected four pictures")
    };
    let differing = |a: &image::RgbImage, b: &dyn Fn(u32) -> image::Rgb<u8>| {
        (0..512).filter(|&x| a[(x, 0)] != b(x)).collect::<Vec<_>>()
    };
    assert_eq!(differing(map, &|_| map[(0, 0)]), [1]);
    // The wrong value doubles the scale of got and want alike, but not that of the input.
    assert_eq!(differing(got, &|x| want[(x, 0)]), [1]);
    assert_eq!(want[(400, 0)], input[(200, 0)]);
    assert!(project.read("r.md").contains(r"| copy | out\[1, 7\] | 4094 | 7 |"));
}

#[test]
fn user_text_stays_text() {
    let (project, file) = (Project::portable(), "=1+1|<i>&.cl");
    project.write(
        file,
        "//@ global 1\n// </pre><script>x</script> \x1b[31m\n// ```\nkernel void k() { printf(\"<b>bold</b>\\n\"); }",
    );
    project.clplay(&[&["run", file, "--once", "-e", "define SEP = a|b"], &ALL_FORMATS[..]].concat()).exits(0);
    let (page, markdown) = (project.read("r.html"), project.read("r.md"));
    assert!(["<script", "<i>", "<b>bold", "\x1b"].iter().all(|markup| !page.contains(markup)));
    assert!(
        page.contains("&lt;/pre&gt;&lt;script&gt;") && page.contains("<title>=1+1|&lt;i&gt;&amp;.cl</title>")
    );
    assert!(markdown.starts_with(r"# =1+1\|\<i\>\&.cl") && markdown.contains(r"| define SEP = a\|b |"));
    assert!(markdown.contains("````c\n") && !markdown.contains('\x1b'));
    assert_eq!(csv_rows(&project)[0]["file"], format!("'{file}"));
}

#[test]
fn a_failed_run_still_gets_its_report() {
    let project = Project::portable_with("kernel void k(global int *out) { out[0] = missing; }");
    for (file, code, cause) in [("k.cl", 1, "undeclared identifier"), ("absent.cl", 2, "absent.cl")] {
        project.clplay(&[&["run", file], &ALL_FORMATS[..]].concat()).exits(code);
        assert!(csv_rows(&project)[0]["diagnostics"].contains(cause));
        for report in ["r.md", "r.html"].map(|name| project.read(name)) {
            assert!(report.contains(cause) && report.contains(&format!("exit status {code}")), "{report}");
        }
    }
}

#[test]
fn a_path_that_cannot_take_a_report_is_refused_before_running() {
    let project = Project::portable_with("kernel void k(global int *out) { out[get_global_id(0)] = 1; }");
    project.write("folder.md/file", "");
    for (path, cause) in
        [("r.pdf", ".md, .csv or .html"), ("no/r.md", "no folder"), ("folder.md", "is a folder")]
    {
        let run = project.run(&["--report", "fine.md", "--report", path]).exits(2);
        run.says(cause);
        assert!(run.column("name").is_empty() && !project.path("fine.md").exists());
    }
    project.clplay(&["test", "k.cl", "--json", "--report", "fine.md"]).exits(2).says("writes no report");
}

#[test]
fn a_data_file_is_never_overwritten() {
    let project = Project::portable_with(
        "//@ arg x = file(\"x.csv\")\nkernel void k(global int *x) { x[get_global_id(0)]++; }",
    );
    project.write("x.csv", "1,2,3\n");
    project.once(&["--report", "./x.csv"]).exits(2).says("would be overwritten");
    assert_eq!(project.read("x.csv"), "1,2,3\n");
}
