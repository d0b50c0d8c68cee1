//! The finding codes. Their names are public and never change.

/// A kind of cause. A cause that others follow from comes before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    DamagedInput,
    LibraryNotScanned,
    OffloadFormatMismatch,
    ToolchainVersionSkew,
    PtxNotLinkable,
    TargetIdConflict,
    PartialLinkBoundary,
    DeviceCodeNeverLinked,
    UnusedMemberLinked,
    DeviceAbiMismatch,
    SymbolInSkippedImage,
    HostOnlyExtern,
    NoDeviceDefinition,
    DuplicateDeviceSymbol,
    KernelMissingFromImage,
    FatbinTooLarge,
    TargetNarrowed,
    StrongDefinitionSkipped,
    NoPtxFallback,
}

impl Code {
    pub fn name(self) -> &'static str {
        super::EXPLANATIONS[self as usize].code
    }
}
