//! What `offlink list --json` prints. The names of these fields are promises.

use crate::analysis::contents::{Options, describe_file, is_readable};
use crate::findings::Diagnostic;
use std::borrow::Cow;

use serde::Serialize;

use crate::model::{self, Binding, Definition, FileId, ImageId, Inventory, SymbolKind, Visibility};
use crate::report::{self, Finding};
use crate::text::demangle;

#[derive(Serialize)]
pub struct Listing<'a> {
    version: u32,
    files: Vec<File<'a>>,
    images: Vec<Image<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<Gpu>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct File<'a> {
    file: &'a str,
    readable: bool,
    description: String,
}

#[derive(Serialize)]
struct Image<'a> {
    #[serde(flatten)]
    common: report::Image,
    container: &'static str,
    stage: &'static str,
    section: Option<&'a str>,
    offset: u64,
    compression: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    producer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code_object_version: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wavefront_size: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols: Option<Vec<Symbol<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Vec<Kernel<'a>>>,
}

#[derive(Serialize)]
pub(super) struct Symbol<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub definition: &'static str,
    pub binding: &'static str,
    pub visibility: &'static str,
}

#[derive(Serialize)]
struct Kernel<'a> {
    name: &'a str,
    demangled: Cow<'a, str>,
    vector_registers: Option<u32>,
    scalar_registers: Option<u32>,
    shared_bytes: Option<u64>,
    scratch_bytes: Option<u64>,
    spills: Option<u32>,
    code_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Gpu {
    target: String,
    runs: bool,
    containers: Vec<Choice>,
}

#[derive(Serialize)]
struct Choice {
    images: Vec<usize>,
    runs: bool,
    chosen: Vec<usize>,
    reason: String,
}

impl<'a> Listing<'a> {
    pub fn new(inventory: &'a Inventory, options: &Options, damage: &[Diagnostic]) -> Self {
        let file = |id: FileId| File {
            file: &inventory[id].path,
            readable: is_readable(inventory, id),
            description: describe_file(inventory, id),
        };
        let indices = |images: Vec<ImageId>| images.into_iter().map(ImageId::index).collect();
        let gpu = options.gpu.as_ref().map(|gpu| {
            let choices = inventory
                .file_ids()
                .flat_map(|file| gpu.check(inventory, &Vec::from_iter(inventory.images_of(file))));
            let containers = choices.map(|it| Choice {
                images: indices(it.images),
                runs: it.runs,
                chosen: indices(it.chosen),
                reason: it.reason,
            });
            Gpu {
                target: gpu.to_string(),
                runs: gpu.runs_everything(inventory),
                containers: containers.collect(),
            }
        });
        Self {
            version: report::from_analysis::VERSION,
            files: inventory.file_ids().map(file).collect(),
            images: inventory.image_ids().map(|id| Image::of(inventory, id, options)).collect(),
            gpu,
            findings: damage.iter().map(|it| Finding::of(it, &ImageId::index)).collect(),
        }
    }
}

impl<'a> Image<'a> {
    fn of(inventory: &'a Inventory, id: ImageId, options: &Options) -> Self {
        let (image, container) = (&inventory[id], inventory.container_of(id));
        let facts = &image.facts;
        Self {
            common: report::Image::of(inventory, id),
            container: container.format.name(),
            stage: container.stage.name(),
            section: container.section.as_deref(),
            offset: image.location.offset,
            compression: image.location.codec().map(|codec| codec.name()),
            producer: facts.producer.as_deref(),
            code_object_version: facts.code_object_version,
            wavefront_size: facts.wavefront_size,
            symbols: options
                .symbols
                .then(|| facts.symbols.iter().map(|it| Symbol::of(inventory, it)).collect()),
            kernels: options
                .kernels
                .then(|| facts.kernels.iter().map(|it| Kernel::of(inventory, it)).collect()),
        }
    }
}

impl<'a> Symbol<'a> {
    pub fn of(inventory: &'a Inventory, symbol: &model::Symbol) -> Self {
        Self {
            name: &inventory.names[symbol.name],
            kind: match symbol.kind {
                SymbolKind::Function => "function",
                SymbolKind::Kernel => "kernel",
                SymbolKind::Variable => "variable",
                SymbolKind::SharedMemory => "shared-memory",
                SymbolKind::Other => "other",
            },
            definition: match symbol.definition {
                Definition::Undefined => "undefined",
                Definition::Defined => "defined",
                Definition::Common => "common",
            },
            binding: match symbol.binding {
                Binding::Global => "global",
                Binding::Weak => "weak",
                Binding::Local => "local",
            },
            visibility: match symbol.visibility {
                Visibility::Default => "default",
                Visibility::Hidden => "hidden",
                Visibility::Protected => "protected",
            },
        }
    }
}

impl<'a> Kernel<'a> {
    fn of(inventory: &'a Inventory, kernel: &model::Kernel) -> Self {
        let name = &inventory.names[kernel.name];
        Self {
            name,
            demangled: demangle(name),
            vector_registers: kernel.vector_registers,
            scalar_registers: kernel.scalar_registers,
            shared_bytes: kernel.shared_bytes,
            scratch_bytes: kernel.scratch_bytes,
            spills: kernel.spills,
            code_bytes: kernel.code_bytes,
        }
    }
}
