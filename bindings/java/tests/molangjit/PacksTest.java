package molangjit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PacksTest {
    private final Resources packs = Fixtures.load();
    private final EntityType type = packs.type(Fixtures.SNUFFLER);

    @Test
    void resourcesListWhatTheyHave() throws IOException {
        assertEquals(List.of(List.of(Fixtures.SNUFFLER), List.of("sample:dust"), List.of(), List.of()),
                List.of(packs.entities(), packs.effects(), packs.attachables(), type.problems()));
        assertTrue(packs.animations().contains("animation.snuffler.wag"));
        assertTrue(type.inputs().contains(type.slot("q.modified_move_speed")));
        TextureFile file = packs.readTexture(type.texture("grey"));
        assertArrayEquals(Files.readAllBytes(Fixtures.SAMPLE.resolve("textures/snuffler/grey.png")), file.bytes());
        assertFalse(file.isTga());
        Fixtures.assertFails(MolangException.Kind.NOT_FOUND, () -> packs.readTexture("textures/none"));
        Fixtures.assertFails(MolangException.Kind.NOT_FOUND, () -> type.texture("none"));
        assertThrows(IllegalArgumentException.class, () -> Fixtures.load().skinnable(type));
    }

    @Test
    void aProblemHasItsPlace() {
        Problem first = Fixtures.load("{\n  oops").problems().getFirst();
        assertEquals(List.of("top/0.json", 2, Severity.ERROR), List.of(first.file(), first.line(), first.severity()));
    }

    @Test
    void aPackMayBeAnArchiveOrWithinOne(@TempDir Path folder) throws IOException {
        Path archive = folder.resolve("mod.zip");
        Engine engine = Fixtures.engine();
        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", true))) {
            Files.copy(Fixtures.SAMPLE.resolve("manifest.json"), zip.getPath("manifest.json"));
            Path entities = Files.createDirectories(zip.getPath("subpacks/extra/entity"));
            Files.writeString(entities.resolve("mob.json"), Fixtures.mob("v.swing = 1;"));
            assertEquals(List.of("test:mob"), engine.load(Pack.of(entities.getParent())).entities());
        }
        for (Pack pack : List.of(Pack.of(archive), Pack.ofArchive("mod", Files.readAllBytes(archive)))) {
            assertEquals(List.of("test:mob"),
                    engine.load(List.of(pack), Options.builder().subpack("extra").build()).entities());
        }
    }

    @Test
    void aMeshHasTheTrianglesOfEachBone() {
        Model model = type.models().getFirst();
        Mesh mesh = model.mesh();
        assertEquals(List.of("geometry.snuffler", 9, 3 * 156, 2 * 9),
                List.of(model.id(), model.bones().size(), mesh.indices().remaining(), mesh.bones().remaining()));
        for (int bone = 0; bone < 9; bone++) {
            for (int at = mesh.bones().get(2 * bone); at < mesh.bones().get(2 * bone + 1); at++) {
                assertEquals(bone, mesh.vertices().getInt(36 * mesh.indices().get(at) + 32));
            }
        }
        assertTrue(model.bounds().min().y() < model.bounds().max().y());
    }

    @Test
    void aMeshMayBeMadeOfAnImage() {
        Model bow = Fixtures.load("""
                {"minecraft:client_entity": {"description": {"identifier": "test:bow",
                "geometry": {"default": "geometry.bow"}, "textures": {"default": "textures/bow"}}}}""", """
                {"format_version": "1.16.0", "minecraft:geometry": [{"description": {"identifier": "geometry.bow"},
                "bones": [{"name": "bow", "texture_meshes": [{"texture": "default"}]}]}]}""")
                .type("test:bow").models().getFirst();
        assertEquals(List.of("textures/bow"), bow.images());
        assertEquals(0, bow.mesh().indices().remaining());
        assertEquals(36, bow.mesh(new Image("textures/bow", 1, 1, new byte[] {-1, -1, -1, -1})).indices().remaining());
        assertThrows(IllegalArgumentException.class, () -> new Image("textures/bow", 2, 2, new byte[4]));
    }
}
