package molangjit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class CrowdsTest {
    private final Resources packs = Fixtures.load();
    private final EntityType type = packs.type(Fixtures.SNUFFLER);

    @Test
    void thePoseDigestIsThatOfRust() throws IOException {
        Crowd crowd = Fixtures.crowd(type, 130);
        float[] numbers = new float[130 * 9 * 12];
        int digest = 0x811c9dc5;
        for (int frame = 0; frame < 100; frame++) {
            crowd.fill(type.slot("q.modified_move_speed"), column(1));
            crowd.fill(type.slot("q.modified_distance_moved"), column(frame));
            crowd.update(0.0625f);
            digest = mix(digest, numbers, crowd.channels(numbers));
            digest = mix(digest, numbers, 12 * crowd.matrices(Fixtures.identities(130), new int[260], numbers));
        }
        assertEquals(Files.readString(Fixtures.ROOT.resolve("tests/pose-digest.txt")).strip(),
                "%08x".formatted(digest));
    }

    @Test
    void onlyEntitiesThatAreSeenHaveMatrices() {
        Crowd crowd = Fixtures.crowd(type, 4);
        crowd.remove(0);
        crowd.setSeen(1, false);
        crowd.update(0.05f);
        MemorySegment places = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_FLOAT, Fixtures.identities(3));
        MemorySegment ranges = Arena.ofAuto().allocate(Layouts.RANGE, 3);
        MemorySegment out = Arena.ofAuto().allocate(Layouts.MATRIX, crowd.matrixCount());
        assertEquals(18, crowd.matrices(places, ranges, out));
        int[] ends = ranges.toArray(ValueLayout.JAVA_INT);
        assertEquals(List.of(9, 0, 9), List.of(ends[1] - ends[0], ends[3] - ends[2], ends[5] - ends[4]));

        float[] own = new float[9 * 12];
        assertEquals(9, crowd.modelMatrices(0, type.models().getFirst(), own));
        assertArrayEquals(Arrays.copyOf(out.toArray(ValueLayout.JAVA_FLOAT), own.length), own, 1e-4f);
        int[] bodies = {-1, -1, -1};
        assertEquals(3, crowd.bodies(bodies));
        assertArrayEquals(new int[3], bodies);
        Fixtures.assertEach(IllegalArgumentException.class,
                () -> crowd.matrices(places, ranges, out.asSlice(48)),
                () -> crowd.matrices(places.asSlice(48), ranges, out),
                () -> crowd.matrices(places, ranges.asSlice(8), out),
                () -> crowd.matrices(out, ranges, out),
                () -> crowd.channels(new float[1]),
                () -> crowd.modelMatrices(0, Fixtures.snufflers(0).type().models().getFirst(), own));
    }

    @Test
    void aDrawHasItsTextureAndMaterials() {
        Crowd crowd = Fixtures.crowd(type, 2);
        crowd.set(1, type.slot("q.variant"), 1);
        crowd.update(0.05f);
        Draws draws = new Draws();
        assertEquals("textures/snuffler/russet", crowd.draws(0, draws).getFirst().texture(0));
        Draw draw = crowd.draws(1, draws).getFirst();
        assertEquals(List.of("textures/snuffler/grey", "", -1), List.of(
                packs.textures().get(draw.textureIndex(0)), draw.texture(1), draw.textureIndex(1)));
        assertEquals(List.of(1, type.models().getFirst(), 9, true, false, true), List.of(draws.size(),
                draw.model(), draw.boneCount(), draw.isBody(), draw.ignoresLighting(), draw.isVisible(8)));
        assertEquals(new Material(Material.Blend.OPAQUE, Material.Cutout.NEVER, Material.Layering.SINGLE,
                false, false, false), draw.material(8));
    }

    @Test
    void aDrawHasWhatItsRenderControllerSays() {
        Crowd crowd = Fixtures.crowd(Fixtures.load("""
                {"render_controllers": {"controller.render.snuffler": {"geometry": "Geometry.default",
                "textures": ["Texture.grey"], "ignore_lighting": true, "part_visibility": [{"*": false}],
                "overlay_color": {"r": 1, "g": 0.5, "b": 0, "a": 0.25},
                "uv_anim": {"offset": [2, 3], "scale": [4, 5]}}}}""").type(Fixtures.SNUFFLER), 1);
        crowd.update(0.05f);
        Draw draw = crowd.draws(0, new Draws()).getFirst();
        assertEquals(List.of(0.5f, 0.25f, 3f, 4f, true, false), List.of(draw.overlay(1), draw.overlay(3),
                draw.uvOffset(1), draw.uvScale(0), draw.ignoresLighting(), draw.isVisible(0)));
    }

    @Test
    void aSkinHasModelsOfItsOwn() {
        EntityType skinnable = packs.skinnable(type);
        Skin skin = skinnable.newSkin(Fixtures.SKIN, null, "mine", "my cape");
        assertEquals(List.of("body"), skinnable.models().getFirst().inSkin(skin).bones());
        assertThrows(IllegalArgumentException.class, () -> Fixtures.crowd(type, 1).wear(0, skin));
        Crowd crowd = Fixtures.crowd(skinnable, 1);
        crowd.wear(0, skin);
        skin.close();
        crowd.update(0.05f);
        assertEquals(1, crowd.matrixCount());
        crowd.wear(0, null);
        crowd.update(0.05f);
        assertEquals(9, crowd.matrixCount());
    }

    @Test
    void aPlayedAnimationSoundsUnlessItIsStopped() {
        Crowd crowd = Fixtures.crowd(type, 2);
        Play sniff = Play.of("sniff").onLayer("emote").blendingOut(0.1f).until("q.all_animations_finished");
        crowd.play(0, sniff);
        crowd.play(1, sniff.then("wag"));
        crowd.stop(0, "emote");
        List<Sound> sounds = new ArrayList<>();
        for (int frame = 0; frame < 10; frame++) {
            crowd.update(0.05f);
            sounds.addAll(crowd.sounds());
        }
        assertEquals(List.of("mob.snuffler.sniff 1"), sounds.stream().map(it -> it.name() + " " + it.index()).toList());
        assertEquals("content", crowd.states(0).get("controller.animation.snuffler.mood"));
        Fixtures.assertFails(MolangException.Kind.NOT_FOUND, () -> crowd.play(0, Play.of("none")));
        Fixtures.assertFails(MolangException.Kind.BAD_CONTENT, () -> crowd.play(0, sniff.until("1 +")));
    }

    @Test
    void aTypeMayPlayOneAnimationAlone() {
        Crowd crowd = Fixtures.crowd(packs.playing("animation.snuffler.wag", type), 1);
        crowd.update(0.05f);
        assertEquals(List.of(Map.of(), 9), List.of(crowd.states(0), crowd.matrixCount()));
    }

    @Test
    void anAttachableReadsItsHolderWhichReadsItsMovement() {
        Resources armed = Fixtures.load(Fixtures.mob("v.swing = q.position(2) + 10 * q.is_sneaking; v.a = v.none;"), """
                {"minecraft:attachable": {"description": {"identifier": "test:sword",
                "animations": {"held": "animation.held"}, "scripts": {"animate": ["held"]}}}}""", """
                {"animations": {"animation.held": {"loop": true,
                "bones": {"blade": {"rotation": ["c.owning_entity->v.swing", 0, 0]}}}}}""");
        Crowd knights = Fixtures.crowd(armed.type("test:mob"), 2);
        Crowd swords = Fixtures.crowd(armed.attachable("test:sword", knights.type(), false), 1);
        Movement movement = new Movement(Tick.at(0, 0, 0));
        movement.tick(new Tick(0, 0, 2, 0, 0, 0, Set.of(Tick.Flag.SNEAKING)));
        knights.setMovement(1, movement, 0.5f);
        swords.attach(0, 1, ItemSlot.MAIN_HAND);
        Fixtures.assertEach(IllegalArgumentException.class,
                () -> new CrowdGroup(List.of(swords), List.of(knights)).update(0.05f));
        new CrowdGroup(List.of(knights), List.of(swords)).update(0.05f);

        float[] numbers = new float[24];
        assertEquals(List.of(List.of("blade"), 9), List.of(swords.type().bones(), swords.channels(numbers)));
        assertEquals(11, numbers[3]);
        assertTrue(knights.takeReports().getFirst().message().contains("variable.none"));
        movement.transform(0.5f, new Movement.Origin(0, 0, -3), 1, numbers, 1);
        assertEquals(4, numbers[23]);
        Fixtures.assertEach(IllegalArgumentException.class, () -> new CrowdGroup(List.of(knights), List.of(knights)),
                () -> movement.transform(0, Movement.Origin.ZERO, 1, numbers, 2));
    }

    @Test
    void aSwingSetsTheAttackTime() {
        Crowd crowd = Fixtures.crowd(Fixtures.load(Fixtures.mob("v.swing = v.attack_time;")).type("test:mob"), 1);
        Movement movement = new Movement(Tick.at(0, 0, 0));
        movement.swing();
        movement.tick(Tick.at(0, 0, 0));
        movement.tick(Tick.at(0, 0, 0));
        crowd.setMovement(0, movement, 1);
        assertTrue(crowd.get(0, crowd.type().slot("v.attack_time")) instanceof Value.Num(float time) && time > 0);
    }

    private static float[] column(int factor) {
        float[] column = new float[130];
        IntStream.range(0, 130).forEach(entity -> column[entity] = entity % 8 * factor / 8f);
        return column;
    }

    private static int mix(int digest, float[] numbers, int count) {
        return IntStream.range(0, count).reduce(digest,
                (sum, at) -> Integer.rotateLeft((sum ^ Float.floatToRawIntBits(numbers[at])) * 0x01000193, 13));
    }
}
