//! What-if edits of a command. Each changes as little as it can, so that the command stays
//! recognisable and every other option keeps its effect.

use offlink_core::internal::command::{Arg, Command, Dialect, Meaning};

/// A command whose inputs can be switched off without losing their place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EditedCommand {
    /// The command before any edit.
    frame: Command,
    slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq)]
struct Slot {
    arg: Arg,
    enabled: bool,
}

/// An edit. Numbers count the command's [inputs](EditedCommand::inputs).
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Enable(usize, bool),
    WholeArchive(usize, bool),
    SwapWithNext(usize),
    Append(String),
}

/// A file or library that the command names.
#[derive(Clone, Debug, PartialEq)]
pub struct EditedInput {
    /// A path, or `-lname`.
    pub name: String,
    /// Its index among the arguments of [`EditedCommand::command`]; `None` while it is switched off.
    pub arg: Option<usize>,
    pub whole_archive: bool,
    slot: usize,
}

/// Follows `--whole-archive` and the stack of `--push-state` along a command.
#[derive(Default)]
struct WholeArchiveState {
    on: bool,
    pushed: Vec<bool>,
}

impl WholeArchiveState {
    fn pass(&mut self, meaning: &Meaning) {
        match meaning {
            Meaning::WholeArchive(on) => self.on = *on,
            Meaning::PushState => self.pushed.push(self.on),
            Meaning::PopState => self.on = self.pushed.pop().unwrap_or(self.on),
            _ => {}
        }
    }
}

impl EditedCommand {
    pub fn new(command: Command) -> Self {
        Self {
            slots: command.args.iter().map(|arg| Slot { arg: arg.clone(), enabled: true }).collect(),
            frame: command,
        }
    }

    /// The command as it stands.
    pub fn command(&self) -> Command {
        self.frame.with_args(self.slots.iter().filter(|slot| slot.enabled).map(|slot| slot.arg.clone()))
    }

    pub fn inputs(&self) -> Vec<EditedInput> {
        let mut state = WholeArchiveState::default();
        let mut inputs = Vec::new();
        let mut next_arg = 0;
        for (slot, Slot { arg, enabled }) in self.slots.iter().enumerate() {
            state.pass(&arg.meaning);
            let index = enabled.then_some(next_arg);
            next_arg += usize::from(*enabled);
            let name = match arg.meaning {
                Meaning::Input => arg.value().into(),
                Meaning::Library => format!("-l{}", arg.value()),
                Meaning::LongLibrary => format!("--library={}", arg.value()),
                _ => continue,
            };
            inputs.push(EditedInput { name, arg: index, whole_archive: state.on, slot });
        }
        inputs
    }

    /// An edit of an input that is not there does nothing.
    pub fn apply(&mut self, edit: &Edit) {
        let inputs = self.inputs();
        match *edit {
            Edit::Enable(input, enabled) => {
                if let Some(input) = inputs.get(input) {
                    self.slots[input.slot].enabled = enabled;
                }
            }
            Edit::WholeArchive(input, on) => self.set_whole_archive(input, on),
            Edit::SwapWithNext(first) => {
                if let Some([one, other, ..]) = inputs.get(first..) {
                    self.slots.swap(one.slot, other.slot);
                    self.set_whole_archive(first, other.whole_archive);
                    self.set_whole_archive(first + 1, one.whole_archive);
                }
            }
            Edit::Append(ref path) => {
                self.slots.push(Slot { arg: Arg::input(path), enabled: true });
                self.set_whole_archive(inputs.len(), false);
            }
        }
    }

    fn set_whole_archive(&mut self, input: usize, on: bool) {
        let Some(input) = self.inputs().into_iter().nth(input).filter(|input| input.whole_archive != on)
        else {
            return;
        };
        self.slots.insert(input.slot + 1, self.switch(!on));
        self.slots.insert(input.slot, self.switch(on));
        self.drop_idle_switches();
    }

    fn switch(&self, on: bool) -> Slot {
        let word = if on { "--whole-archive" } else { "--no-whole-archive" };
        let arg = Dialect::Linker.parse([word])[0].clone().through_driver(self.frame.is_driver());
        Slot { arg, enabled: true }
    }

    /// Removes each switch that the very next argument undoes, along with that argument.
    fn drop_idle_switches(&mut self) {
        let mut state = WholeArchiveState::default();
        let mut kept: Vec<(Slot, bool)> = Vec::new();
        for slot in std::mem::take(&mut self.slots) {
            let before = state.on;
            state.pass(&slot.arg.meaning);
            let undoes_last = kept.last().is_some_and(|(last, before_last)| {
                last.arg.meaning == Meaning::WholeArchive(!before_last)
                    && slot.arg.meaning == Meaning::WholeArchive(*before_last)
            });
            if undoes_last {
                kept.pop();
            } else {
                kept.push((slot, before));
            }
        }
        self.slots = kept.into_iter().map(|(slot, _)| slot).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use offlink_core::internal::build::command_in_text;
    use offlink_core::internal::load::DroppedFiles;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn edited(text: &str, edits: &[Edit]) -> String {
        let no_files: DroppedFiles<Vec<u8>> = [].into_iter().collect();
        let mut edited = EditedCommand::new(command_in_text(text, &no_files).unwrap());
        edits.iter().for_each(|edit| edited.apply(edit));
        edited.command().words().join(" ")
    }

    #[wasm_bindgen_test]
    fn a_disabled_input_keeps_its_place() {
        assert_eq!(edited("ld a.o -lb c.o", &[Edit::Enable(1, false)]), "ld a.o c.o");
        assert_eq!(
            edited("ld a.o -lb c.o", &[Edit::Enable(1, false), Edit::Enable(1, true)]),
            "ld a.o -lb c.o"
        );
    }

    #[wasm_bindgen_test]
    fn whole_archive_changes_one_input_and_leaves_no_litter() {
        let on = Edit::WholeArchive(1, true);
        let off = Edit::WholeArchive(1, false);
        let all = "ld a.o --whole-archive b.a c.a --no-whole-archive";
        assert_eq!(edited("ld a.o b.a c.a", &[on.clone(), Edit::WholeArchive(2, true)]), all);
        assert_eq!(
            edited(all, std::slice::from_ref(&off)),
            "ld a.o b.a --whole-archive c.a --no-whole-archive"
        );
        assert_eq!(edited("ld a.o b.a c.a", &[on, off]), "ld a.o b.a c.a");
    }

    #[wasm_bindgen_test]
    fn a_driver_hands_the_switch_on() {
        let command = edited("clang a.o b.a", &[Edit::WholeArchive(1, true)]);
        assert!(command.contains("-Wl,--whole-archive") || command.contains("-Xlinker --whole-archive"));
    }

    #[wasm_bindgen_test]
    fn a_moved_input_takes_its_whole_archive_along() {
        assert_eq!(
            edited("ld a.o -o x --whole-archive b.a --no-whole-archive", &[Edit::SwapWithNext(0)]),
            "ld --whole-archive b.a --no-whole-archive -o x a.o"
        );
    }

    #[wasm_bindgen_test]
    fn edits_past_the_end_do_nothing() {
        let edits = [Edit::SwapWithNext(0), Edit::SwapWithNext(7), Edit::Enable(1, false)];
        assert_eq!(edited("ld a.o", &edits), "ld a.o");
    }

    #[wasm_bindgen_test]
    fn an_appended_file_is_never_an_option() {
        assert_eq!(edited("ld a.o", &[Edit::Append("-x.o".into())]), "ld a.o ./-x.o");
    }
}
