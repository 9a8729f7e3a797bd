// A renderer's loop over a hundred mobs and their particles. Usage: crowd PACK ENTITY

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

#include "molang.h"

namespace {

void check(MolangStatus status) {
    if (status != MOLANG_STATUS_OK) {
        throw std::runtime_error(molang_last_error());
    }
}

// Calls `make` with a place for a new handle, and owns that.
template <class T, class Make> std::unique_ptr<T, void (*)(T *)> own(void (*free)(T *), Make make) {
    T *handle = nullptr;
    check(make(&handle));
    return {handle, free};
}

// Calls `write` with a buffer, which grows if it is too short.
template <class T, class Write> void read(std::vector<T> &items, Write write) {
    size_t count = 0;
    if (write(items.data(), items.size(), &count) == MOLANG_STATUS_SHORT_BUFFER) {
        items.resize(count);
    }
    check(write(items.data(), items.size(), &count));
    items.resize(count);
}

void run(const char *path, const char *id) {
    const MolangPack pack{path, nullptr, 0, nullptr, 0};
    auto engine = own(molang_engine_free, [&](auto out) { return molang_engine_new(nullptr, out); });
    auto packs = own(molang_resources_free,
                     [&](auto out) { return molang_resources_load(engine.get(), &pack, 1, nullptr, out); });
    auto type = own(molang_type_free, [&](auto out) { return molang_type_new(packs.get(), id, out); });
    auto crowd = own(molang_crowd_free, [&](auto out) { return molang_crowd_new(type.get(), out); });
    auto particles = own(molang_particles_free, [&](auto out) { return molang_particles_new(packs.get(), 0, out); });

    // The first call only tells the sizes.
    const MolangModel model{type.get(), nullptr, 0};
    MolangMesh mesh{};
    molang_model_mesh(&model, nullptr, 0, &mesh);
    std::vector<MolangVertex> vertices(mesh.vertex_count);
    std::vector<uint32_t> indices(mesh.index_count);
    std::vector<MolangRange> bones(mesh.bone_count);
    mesh = {vertices.data(), vertices.size(), indices.data(), indices.size(), bones.data(), bones.size()};
    check(molang_model_mesh(&model, nullptr, 0, &mesh));

    constexpr size_t MOBS = 100;
    constexpr float UNIT = 1.0F / 16;
    constexpr float STEP = 0.05F;
    std::vector<MolangMatrix> transforms;
    for (size_t mob = 0; mob < MOBS; mob++) {
        check(molang_crowd_spawn(crowd.get(), mob));
        transforms.push_back({{{UNIT, 0, 0, static_cast<float>(mob)}, {0, UNIT, 0, 0}, {0, 0, UNIT, 0}}});
    }
    uint32_t speed = 0;
    check(molang_type_slot(type.get(), "q.modified_move_speed", &speed));

    const std::vector<float> speeds(MOBS, 0.5F);
    std::vector<MolangRange> ranges(MOBS);
    std::vector<MolangMatrix> matrices;
    size_t groups = 0;
    for (int frame = 0; frame < 32; frame++) {
        check(molang_crowd_fill(crowd.get(), speed, speeds.data(), MOBS));
        check(molang_crowd_update(crowd.get(), STEP));
        read(matrices, [&](auto... out) {
            return molang_crowd_matrices(crowd.get(), transforms.data(), ranges.data(), MOBS, out...);
        });
        check(molang_particles_follow(particles.get(), crowd.get(), transforms.data(), MOBS));
        check(molang_particles_update(particles.get(), STEP, nullptr, &groups));
    }

    std::vector<MolangDraw> draws;
    std::vector<MolangInstance> instances;
    read(draws, [&](auto... out) { return molang_crowd_draws(crowd.get(), 0, out...); });
    if (groups > 0) {
        read(instances, [&](auto... out) { return molang_particles_instances(particles.get(), 0, out...); });
    }
    std::printf("%zu triangles, %zu draws, %zu matrices, %s\n", indices.size() / 3, draws.size(), matrices.size(),
                instances.empty() ? "no particles" : "particles");
}

} // namespace

int main(int count, char **arguments) {
    try {
        if (count != 3) {
            throw std::runtime_error("usage: crowd PACK ENTITY");
        }
        run(arguments[1], arguments[2]);
        return 0;
    } catch (const std::exception &error) {
        std::puts(error.what());
        return 1;
    }
}
