package molangjit;

import static molangjit.Status.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import molangjit.Structs.CItem;

/** One item of a {@code MolangList}, and how to read such lists. */
record Item(String text, String detail, String help, String file, int line, int column, int number, int start, int end,
        boolean isError) {
    enum Listing { PROBLEMS, ENTITIES, ATTACHABLES, ANIMATIONS, EFFECTS, TEXTURES, BONES, MODELS, INPUTS }

    /** Runs a native function that is given a place for a list. */
    static <T> List<T> fetch(LongUnaryOperator list, Function<Item, T> convert) {
        long out = Local.get().cell();
        check(list.applyAsLong(out));
        return take(Memory.getLong(out), convert);
    }

    /** The same for a function that takes one object besides. */
    static <T> List<T> fetch(Handle handle, Native list, Function<Item, T> convert) {
        try (Handle own = handle.acquire()) {
            return fetch(out -> list.call(own.address, out), convert);
        }
    }

    static <T> List<T> fetch(Handle handle, Native list, Listing listing, Function<Item, T> convert) {
        try (Handle own = handle.acquire()) {
            return fetch(out -> list.call(own.address, listing.ordinal(), out), convert);
        }
    }

    /** Reads a list, which may be null, and frees it. */
    static <T> List<T> take(long list, Function<Item, T> convert) {
        try (Scratch scratch = Scratch.open()) {
            long item = scratch.allocate(CItem.SIZEOF);
            List<T> items = new ArrayList<>();
            for (long at = 0, count = Native.LIST_LEN.call(list); at < count; at++) {
                check(Native.LIST_GET.call(list, at, item));
                items.add(convert.apply(read(item)));
            }
            return List.copyOf(items);
        } finally {
            Native.LIST_FREE.call(list);
        }
    }

    private static Item read(long item) {
        return new Item(Texts.read(item + CItem.TEXT), Texts.read(item + CItem.DETAIL), Texts.read(item + CItem.HELP),
                Texts.read(item + CItem.FILE), Memory.getCount(item + CItem.LINE), Memory.getCount(item + CItem.COLUMN),
                Memory.getCount(item + CItem.NUMBER), Memory.getCount(item + CItem.START),
                Memory.getCount(item + CItem.END), Memory.getBool(item + CItem.IS_ERROR));
    }

    Severity severity() {
        return isError ? Severity.ERROR : Severity.WARNING;
    }

    Diagnostic toDiagnostic(List<String> sources) {
        String source = number < sources.size() ? sources.get(number) : "";
        return new Diagnostic(
                severity(), detail, text, help, number, Texts.charIndex(source, start), Texts.charIndex(source, end));
    }

    Problem toProblem() {
        return new Problem(severity(), detail, text, help, file, line, column);
    }

    Slot toSlot(Slot.Owner owner) {
        return new Slot(owner, number, text);
    }
}
