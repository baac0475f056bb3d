use super::*;
use proptest::prelude::*;

/// The points of `text` read as a transmittance, and all that was remarked on.
fn fractions(text: &str) -> Result<(Vec<(f32, f32)>, String)> {
    let mut scene = Description::default();
    let Color::Spectrum(points) = SpectrumTable::parse(text)?.into_color(ColorRole::Fraction, "x", &mut scene)? else {
        panic!()
    };
    Ok((points.to_vec(), [scene.notes, scene.warnings].concat().join("\n")))
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_points() {
    for text in [
        "400,0.25\n500,0.5\n600,0.75",
        "400, 0.25\r\n\r\n500, 0.5\r\n,\r\n600, 0.75\r\n",
        "400,0.25\r500,0.5\r600,0.75\r",
        "sep=;\nnm;T\n400;0,25\n500;0,5\n600;0,75\n",
        "\"400\",\"0,25\"\n\"500\",\"0,5\"\n\"600\",\"0,75\"\n",
        "# a remark\nw.length T\n400  0.25\n500\t0.5\n# another\n  600 0.75\n",
        "400\t0,25\n500\t0,5\n600\t0,75\n",
        "Sample 12\n2024,5\nWavelength (nm),Transmittance\n4.0E2,2.5E-1\n500,.5\n600,0.75\nOperator,AB\n",
        "Wavelength (nm);Transmittance(%);Std.Dev.\n400;25;1\n500;50;1\n600;75;1\n",
        "400 nm,25%\n500 nm,50 %\n600 nm,75%\n",
        "600,0.75\n500,0.5\n400,0.25\n",
        "500,0.5\n400,0.25\n600,0.75\n",
        "0.4,0.25\n0.5,0.5\n0.6,0.75\n",
        ",nm,value\n0,400,0.25\n1,500,0.5\n2,600,0.75\n",
        ",400,0.25\n,500,0.5\n,600,0.75\n",
        "red,400,0.25\nred,500,0.5\nred,600,0.75\n",
        "T,wavelength\n0.25,400\n0.5,500\n0.75,600\n",
        "nm,reflectance,transmittance\n400,0.1,0.25\n500,0.1,0.5\n600,0.1,0.75\n",
        "400,0.25\n450,NA\n500,0.5\n550,\n600,0.75\n",
        "nm,Abs\n400,0.602059991328\n500,0.301029995664\n600,0.124938736608\n",
        "YUNITS\tABSORBANCE\nNPOINTS\t3\nXYDATA\n400\t0.602059991328\n500\t0.301029995664\n600\t0.124938736608\n",
    ] {
        assert_eq!(fractions(text).unwrap().0, [(400.0, 0.25), (500.0, 0.5), (600.0, 0.75)], "{text}");
    }
}

#[test]
fn assumptions_are_reported() {
    for (text, remark) in [
        ("400,25\n600,80\n", "percent"),
        ("nm,T (%)\n400,0.5\n600,1\n", "at most 1.00%"),
        ("0.4,0.25\n0.6,0.75\n", "micrometres"),
        ("400,0.5\n600,1.3\n", "clamped"),
        ("400,0.5,0.1\n600,0.6,0.1\n", "columns 1 and 2"),
        ("nm,Abs\n380,NA\n390,\n400,0.5\n600,0.6\n", "absorbance"),
        ("nm, A\n400,0.5\n600,0.6\n", "if it is absorbance"),
        ("400,0.5\n500,\n600,0.6\n", "skipped"),
    ] {
        assert!(fractions(text).unwrap().1.contains(remark), "{text}");
    }
    assert_eq!(fractions("nm,T\n400,-0.002\n600,1.01\n").unwrap(), (vec![(400.0, 0.0), (600.0, 1.0)], String::new()));
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused() {
    for (text, words) in [
        ("", "no rows"),
        ("400,0,25\n500,0,5\n", "both the columns and the decimals"),
        ("nm,T\n400,0.25\n\n500,O.5\n600,0.75\n", "line 4: expected a number, but found `O.5`"),
        ("nm,T\n400,#DIV/0!\n500,0.5\n600,0.75\n", "line 2"),
        ("nm,T\n4OO,0.25\n500,0.5\n600,0.75\n", "line 2"),
        ("400,0.25\n500,nan\n600,0.75\n", "line 2"),
        ("400,0.2\n500,0.5\nnm,T\n400,0.3\n500,0.6\n", "line 3"),
        ("4000,0.25\n6000,0.75\n", "not those of visible light"),
        ("400,2500\n600,7500\n", "neither a fraction nor a percentage"),
    ] {
        let message = fractions(text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_repeated_wavelength_is_a_step_in_either_direction() {
    for text in ["400,0\n500,0\n500,1\n600,1\n", "600,1\n500,1\n500,0\n400,0\n"] {
        assert_eq!(fractions(text).unwrap().0, [(400.0, 0.0), (500.0, 0.0), (500f32.next_up(), 1.0), (600.0, 1.0)]);
    }
}

proptest! {
    #![proptest_config(crate::import::tests::seeded())]

    #[test]
    fn a_written_table_reads_back(
        table in prop::collection::btree_map(380u16..780, 0u16..=1000, 2..40),
        (separator, decimal) in prop::sample::select(vec![(",", "."), (";", ","), (";", "."), ("\t", ","), ("  ", ".")]),
        newline in prop::sample::select(vec!["\n", "\r\n", "\n\n"]),
        title in prop::sample::select(vec!["", "Filter 12, 3 mm", "# 2 sheets"]),
        descending: bool,
    ) {
        let points: Vec<(f32, f32)> = table.iter().map(|(&nm, &value)| (f32::from(nm), f32::from(value) / 1000.0)).collect();
        let row = |(nm, value): &(f32, f32)| format!("{nm}{separator}{}", value.to_string().replace('.', decimal));
        let mut rows: Vec<String> = points.iter().map(row).collect();
        if descending {
            rows.reverse();
        }
        prop_assert_eq!(fractions(&format!("{title}{newline}{}", rows.join(newline))).unwrap().0, points);
    }

    #[test]
    fn whatever_is_accepted_is_ascending_and_in_range(text in "(([3-7][0-9]{2}|-?[0-9]{1,2}|e|nm|%|\"|#|é)[,;.\t \n]{1,2}){0,24}") {
        if let Ok((points, _)) = fractions(&text) {
            prop_assert!(!points.is_empty() && points.is_sorted_by(|a, b| a.0 < b.0));
            prop_assert!(points.iter().all(|point| (0.0..=1.0).contains(&point.1)));
        }
    }
}
