//! Data files as NumPy, spreadsheets and people write them.

use std::process::Command;

use crate::support::Project;

/// A kernel per file, each of which must find `wanted` in its buffer of `ty`.
fn all_hold(project: &Project, ty: &str, files: &[&str], wanted: &str) {
    let kernel = |(at, file): (usize, &&str)| {
        format!(
            "//@ kernel k{at}\n//@ arg x{at} = file(\"{file}\")\n//@ expect x{at} = {wanted}\n\
            kernel void k{at}(global {ty} *x{at}) {{}}\n"
        )
    };
    let types = "typedef struct { char id; float mass; } Body;\n".to_owned();
    project.write("k.cl", types + &files.iter().enumerate().map(kernel).collect::<String>());
    assert_eq!(project.once(&[]).exits(0).column("status"), vec!["ok"; files.len()]);
}

pub fn python(project: &Project, script: &str) {
    let script = format!("import numpy as np\n{script}");
    assert!(
        Command::new("/usr/bin/python3")
            .args(["-c", &script])
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn numpy_files_of_any_order_and_type_hold_the_same_values() {
    let project = Project::portable();
    python(
        &project,
        "a = np.arange(6).reshape(2, 3)
np.save('big.npy', a.astype('>f8'))
np.save('fortran.npy', np.asfortranarray(a.astype('>i2')))
np.save('half.npy', a.astype('f2'))
np.save('bytes.npy', a.astype('u1'))
a.astype('f4').tofile('raw.bin')
np.savetxt('saved.txt', a, header='x y z')
np.save('complex.npy', np.array([1j, 2 + 3j, 4 + 5j], '>c8'))
np.save('flags.npy', a > 2)
np.save('bodies.npy', np.array([(0.5, 1), (1.5, 2)], [('mass', '>f8'), ('id', 'i4')]))",
    );
    all_hold(
        &project,
        "float",
        &["big.npy", "fortran.npy", "half.npy", "bytes.npy", "raw.bin", "saved.txt"],
        "[0, 1, 2, 3, 4, 5]",
    );
    all_hold(&project, "float3", &["fortran.npy", "saved.txt"], "[0, 1, 2, 3, 4, 5]");
    all_hold(&project, "float2", &["complex.npy"], "[0, 1, 2, 3, 4, 5]");
    all_hold(&project, "int", &["flags.npy"], "[0, 0, 0, 1, 1, 1]");
    project.write("bodies.csv", "Mass;ID\r\n0,5;1\r\n1,5;2\r\n");
    all_hold(&project, "Body", &["bodies.npy", "bodies.csv"], "{id: [1, 2], mass: [0.5, 1.5]}");
}

#[test]
fn tables_as_people_save_them_hold_the_same_values() {
    let project = Project::portable();
    let utf16: Vec<u8> =
        "\u{feff}a\tb\r\n1.5\t2\r\n-3\t4000\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8]); 7] = [
        ("plain.csv", b"1.5,2\n-3,4000"),
        ("excel.csv", b"\xef\xbb\xbfa,b\r\n1.5,2\r\n\r\n-3,\"4,000\"\r\n,\r\n"),
        ("Größe 2.CSV", b"Me\xdfreihe 3;\n\nL\xe4nge;Breite\n1,5;2\n-3;4000\n"),
        ("hinted.csv", b"sep=;\na;b\n1,5;2\n-3;4000\n"),
        ("pandas.csv", b",a,b\n0,1.5,2\n1,-3,4000\n"),
        ("unicode.txt", &utf16),
        ("column.txt", b"# values\n1.5\n2\n-3\n4e3\n"),
    ];
    files.iter().for_each(|(name, bytes)| project.write(name, bytes));
    all_hold(&project, "float", &files.map(|(name, _)| name), "[1.5, 2, -3, 4000]");
}

#[test]
fn a_picture_gives_its_size_and_pixels_to_buffers_and_images() {
    let project = Project::portable_with(
        "//@ arg levels = file(\"p.png\")\n//@ arg picture = file(\"p.png\")\n//@ expect levels = 2 * (4 * i + lane)
        kernel void k(global uchar4 *levels, read_only image2d_t picture, int width) {
            int x = get_global_id(0), y = get_global_id(1);
            levels[y * width + x] += convert_uchar4_rte(255 * read_imagef(picture, (int2)(x, y)));
        }",
    );
    image::RgbaImage::from_raw(3, 2, (0..24).collect()).unwrap().save(project.path("p.png")).unwrap();
    assert_eq!(project.once(&[]).exits(0).variant("k")["global"], serde_json::json!([3, 2]));
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    let project = Project::portable_with("kernel void k(global uchar2 *x) {}");
    python(&project, "np.save('words.npy', np.array(['a', 'b']))\nnp.save('whole.npy', np.arange(100))");
    project.write("cut.npy", &std::fs::read(project.path("whole.npy")).unwrap()[..200]);
    for (name, contents, words) in [
        ("large.csv", "1,300", "300 (at index 1) does not fit"),
        ("fraction.csv", "1,2.5", "2.5 (at index 1) does not fit"),
        ("doubtful.csv", "1,234;5", "ambiguous"),
        ("typo.csv", "1,2\n3,4o", "line 2, column 2"),
        ("odd.bin", "abc", "3 bytes"),
        ("fake.png", "GIF89a", "no readable PNG"),
        ("sheet.xlsx", "PK", "data files end in"),
        ("words.npy", "", "words.npy"),
        ("cut.npy", "", "cut.npy"),
        ("absent.csv", "", "there is no file"),
    ] {
        if !contents.is_empty() {
            project.write(name, contents);
        }
        project.once(&["-e", &format!("arg x = file(\"{name}\")")]).exits(2).says(words);
    }
}

#[test]
fn an_archive_gives_the_array_of_a_name_or_its_only_one() {
    let project = Project::portable();
    python(
        &project,
        "a = np.arange(6).reshape(2, 3)
np.savez('stored.npz', b=-a, a=a)
np.savez_compressed('deflated.npz', b=-a, a=np.asfortranarray(a.astype('>f4')))
np.savez('lone.npz', a)
np.savez('objects.npz', a=np.array([{}]))
np.save('plain.npy', a)",
    );
    let files = [r#"stored.npz", "a"#, r#"deflated.npz", "a"#, "lone.npz", r#"lone.npz", "arr_0.npy"#];
    all_hold(&project, "float", &files, "[0, 1, 2, 3, 4, 5]");

    let mut bytes = std::fs::read(project.path("lone.npz")).unwrap();
    project.write("cut.npz", &bytes[..200]);
    bytes[200] ^= 1;
    project.write("damaged.npz", bytes);
    for (args, words) in [
        (r#""stored.npz""#, "stored.npz: it holds several arrays: `b`, `a`"),
        (r#""stored.npz", "c""#, "it has no array `c`, only `b`, `a`"),
        (r#""plain.npy", "a""#, "plain.npy is no .npz archive"),
        (r#""objects.npz""#, "the array `a`"),
        (r#""cut.npz""#, "no readable .npz file"),
        (r#""damaged.npz""#, "checksum"),
    ] {
        project.once(&["-k", "k0", "-e", &format!("arg x0 = file({args})")]).exits(2).says(words);
    }
}

#[test]
fn a_column_with_decimal_commas_is_not_read_as_two_in_silence() {
    let project = Project::portable_with(
        "//@ arg x = file(\"x.csv\")\nkernel void k(global float *x) { x[get_global_id(0)] *= 2; }",
    );
    project.write("x.csv", "x\n1,5\n2,25\n");
    let run = project.once(&["-e", "global 4"]).exits(0);
    assert_eq!(run.says("x.csv: `1,5` on line 2")["line"], 1);
    let stated = project.once(&["-e", "global 4", "-e", "arg x[2, 2] = file(\"x.csv\")"]).exits(0);
    assert!(stated.diagnostics().is_empty(), "{:#?}", stated.diagnostics());
}
