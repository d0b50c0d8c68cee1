//! What `offlink list` prints, with `anstyle` codes.

use crate::analysis::contents::{Options, describe_file, is_readable, kernel_matrix, resources};
use crate::runtime::{Gpu, GpuChoice, by_target, image_label};
use crate::text::grouped;
use anstyle::{AnsiColor, Style};

use super::listing_json::Symbol;
use crate::model::{ImageId, Inventory};
use crate::text::{and_list, byte_size, count, demangle, printable};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// Lists every file that could be read.
pub fn listing_text(inventory: &Inventory, options: &Options) -> String {
    let mut out = String::new();
    let mut was_long = false;
    for file in inventory.file_ids().filter(|&file| is_readable(inventory, file)) {
        let images = Vec::from_iter(inventory.images_of(file));
        if !out.is_empty() && (was_long || !images.is_empty()) {
            out.push('\n');
        }
        was_long = !images.is_empty();
        let (path, description) = (printable(&inventory[file].path), describe_file(inventory, file));
        out += &format!("{BOLD}{path}{BOLD:#}: {}\n", printable(&description));
        if images.is_empty() {
            continue;
        }
        out += &summary(inventory, &images);
        let sections = [
            options.images.then(|| each_image(inventory, &images)),
            options.symbols.then(|| symbols(inventory, &images)),
            options.kernels.then(|| kernels(inventory, &images)),
            options.gpu.as_ref().map(|gpu| choices(inventory, gpu, &images)),
        ];
        for section in sections.into_iter().flatten() {
            out += "\n";
            out += &section;
        }
    }
    out
}

/// Aligns columns, to the right where the heading starts with `>`. Empty columns are left out.
fn table<const N: usize>(
    indent: &str,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    const WIDEST_PADDING: usize = 80;
    let rows: Vec<_> = rows.map(|row| row.map(|cell| printable(&cell).into_owned())).collect();
    let titles = headings.map(|heading| heading.trim_start_matches('>').to_owned());
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        if widest == 0 { 0 } else { widest.max(titles[column].len()).min(WIDEST_PADDING) }
    });
    let line = |row: &[String; N]| {
        let mut line = String::new();
        for ((cell, heading), width) in row.iter().zip(headings).zip(widths).filter(|(_, width)| *width > 0) {
            line += &if heading.starts_with('>') {
                format!("{cell:>width$}  ")
            } else {
                format!("{cell:width$}  ")
            };
        }
        line.trim_end().to_owned()
    };
    let mut out = String::new();
    if titles.iter().any(|title| !title.is_empty()) {
        out += &format!("{indent}{DIM}{}{DIM:#}\n", line(&titles));
    }
    out.extend(rows.iter().map(|row| format!("{indent}{}\n", line(row))));
    out
}

fn summary(inventory: &Inventory, images: &[ImageId]) -> String {
    let rows = by_target(inventory, images).into_iter().map(|group| {
        let (format, kind, stage) = (group.format.name(), group.kind.name(), group.stage.name());
        let (images, size) = (group.images.len().to_string(), byte_size(group.size));
        [group.arch, group.triple, format.into(), kind.into(), stage.into(), images, size]
    });
    table("  ", ["target", "triple", "format", "kind", "stage", ">images", ">size"], rows)
}

fn member(inventory: &Inventory, image: ImageId) -> String {
    inventory[inventory[image].unit].member.clone().unwrap_or_default()
}

fn each_image(inventory: &Inventory, images: &[ImageId]) -> String {
    let rows = images.iter().map(|&id| {
        let image = &inventory[id];
        let abi = [
            image.facts.code_object_version.map(|version| format!("v{version}")),
            image.facts.wavefront_size.map(|size| format!("wave{size}")),
        ];
        [
            id.0.to_string(),
            member(inventory, id),
            image_label(image),
            image.format.name().into(),
            inventory.container_of(id).format.name().into(),
            image.location.offset.to_string(),
            byte_size(image.size),
            image.location.codec().map_or("", |codec| codec.name()).into(),
            image.facts.producer.clone().unwrap_or_default(),
            abi.into_iter().flatten().collect::<Vec<_>>().join(" "),
        ]
    });
    let headings =
        [">image", "member", "target", "format", "container", ">offset", ">size", "codec", "producer", "ABI"];
    table("  ", headings, rows)
}

fn symbols(inventory: &Inventory, images: &[ImageId]) -> String {
    let mut out = String::new();
    for &id in images {
        let image = &inventory[id];
        let (place, number) = (inventory.unit_label(image.unit), count(image.facts.symbols.len(), "symbol"));
        let title = format!("image {}, {} in {place}", id.0, image_label(image));
        out += &format!("  {BOLD}{}{BOLD:#}: {number}\n", printable(&title));
        let rows = image.facts.symbols.iter().map(|symbol| {
            let Symbol { name, kind, definition, binding, visibility } = Symbol::of(inventory, symbol);
            [definition, binding, visibility, kind, &demangle(name)].map(String::from)
        });
        out += &table("    ", [""; 5], rows);
    }
    out
}

fn kernels(inventory: &Inventory, images: &[ImageId]) -> String {
    let matrix = kernel_matrix(inventory, images);
    let mut out = format!(
        "  {}\n",
        if matrix.rows.is_empty() { "no kernels".into() } else { count(matrix.rows.len(), "kernel") }
    );
    for row in &matrix.rows {
        out += &format!("  {BOLD}{}{BOLD:#}\n", printable(&row.demangled));
        let needs = row.cells.iter().map(|cell| match cell {
            Some((image, kernel)) => resources(kernel, inventory[*image].format),
            None => "missing".into(),
        });
        let lines = grouped(needs.zip(&matrix.targets), |(needs, _)| needs.clone());
        let line = |(needs, cells): (String, Vec<(String, &String)>)| {
            [cells.iter().map(|(_, target)| target.as_str()).collect::<Vec<_>>().join(", "), needs]
        };
        out += &table("    ", [""; 2], lines.into_iter().map(line));
    }
    out
}

fn choices(inventory: &Inventory, gpu: &Gpu, images: &[ImageId]) -> String {
    let mut choices = gpu.check(inventory, images);
    choices.sort_by_key(|choice| choice.runs);
    let (failing, total) = (choices.iter().filter(|choice| !choice.runs).count(), choices.len());
    let (colour, answer, number) = if failing == 0 {
        (AnsiColor::Green, "runs", total)
    } else {
        (AnsiColor::Red, "does not run", failing)
    };
    let style = BOLD.fg_color(Some(colour.into()));
    let mut out = format!("  {style}{answer} on {gpu}{style:#}: {number} of {}\n", count(total, "container"));
    for (reason, alike) in grouped(&choices, |choice| choice.reason.clone()) {
        let place = |choice: &&GpuChoice| {
            let image = choice.chosen.first().filter(|_| choice.runs).unwrap_or(&choice.images[0]);
            match member(inventory, *image).as_str() {
                "" => format!("image {}", image.0),
                member => format!("image {} in {member}", image.0),
            }
        };
        let (answer, number) = (if alike[0].runs { "yes" } else { "no" }, count(alike.len(), "container"));
        let line = format!("{answer}, {number}: {reason} (see {})", and_list(alike.iter().map(place), 3));
        out += &format!("    {}\n", printable(&line));
    }
    out
}
