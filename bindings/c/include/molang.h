/* The C interface of molang-jit. Its README says who owns what, and what threads may share. */

#ifndef MOLANG_H
#define MOLANG_H

/* cbindgen makes this file: run `MOLANG_WRITE_HEADER=1 cargo test -p molang-jit-c header`. */

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// The number of a model or a texture that there is not.
#define MOLANG_NONE 4294967295

// For any but `OK`, `molang_last_error` tells more.
typedef enum MolangStatus {
  MOLANG_STATUS_OK,
  // A pointer is null, a text is not UTF-8, an index is out of range, or handles do not belong together.
  MOLANG_STATUS_BAD_ARGUMENT,
  // A buffer is too short. Its count has been set to the length that it needs.
  MOLANG_STATUS_SHORT_BUFFER,
  // An expression, a name or a file is faulty.
  MOLANG_STATUS_BAD_CONTENT,
  // The packs have nothing of that name.
  MOLANG_STATUS_NOT_FOUND,
  // A limit refuses it.
  MOLANG_STATUS_REFUSED,
  // A callback gave false, which ended the call.
  MOLANG_STATUS_CALLBACK_FAILED,
  // A fault of the library.
  MOLANG_STATUS_INTERNAL,
} MolangStatus;

// Where an item is on its holder.
typedef enum MolangItemSlot {
  MOLANG_ITEM_SLOT_MAIN_HAND,
  MOLANG_ITEM_SLOT_OFF_HAND,
  MOLANG_ITEM_SLOT_HEAD,
  MOLANG_ITEM_SLOT_CHEST,
  MOLANG_ITEM_SLOT_LEGS,
  MOLANG_ITEM_SLOT_FEET,
  MOLANG_ITEM_SLOT_BODY,
} MolangItemSlot;

// What a `MolangValue` holds.
typedef enum MolangKind {
  MOLANG_KIND_NUMBER,
  // `text`.
  MOLANG_KIND_STRING,
  // `text`, such as `texture.default`.
  MOLANG_KIND_RESOURCE,
  MOLANG_KIND_ENTITY,
  // `entities` and `count`.
  MOLANG_KIND_ENTITIES,
  // `names`, `members` and `count`.
  MOLANG_KIND_STRUCT,
  MOLANG_KIND_UNSET,
} MolangKind;

// What `molang_resources_list` and `molang_type_list` can give.
typedef enum MolangListing {
  // Of either.
  MOLANG_LISTING_PROBLEMS,
  // These five are of the resources.
  MOLANG_LISTING_ENTITIES,
  MOLANG_LISTING_ATTACHABLES,
  MOLANG_LISTING_ANIMATIONS,
  MOLANG_LISTING_EFFECTS,
  // Their paths, by the numbers that draws give.
  MOLANG_LISTING_TEXTURES,
  // These three are of a type. Bones are in the order of a pose's channels.
  MOLANG_LISTING_BONES,
  MOLANG_LISTING_MODELS,
  // What the host is to supply, each with its slot.
  MOLANG_LISTING_INPUTS,
} MolangListing;

// Those of many entities, which are numbered from 0.
typedef struct MolangBatch MolangBatch;

// The entities of one type, which are numbered from 0.
typedef struct MolangCrowd MolangCrowd;

// The host's queries, a cache of programs, and the layout of their states.
typedef struct MolangEngine MolangEngine;

// Several expressions, evaluated together.
typedef struct MolangFused MolangFused;

// Names, diagnostics, problems or reports.
typedef struct MolangList MolangList;

// One entity's movement over its last ticks.
typedef struct MolangMovement MolangMovement;

// The emitters and particles of a world.
typedef struct MolangParticles MolangParticles;

// One expression.
typedef struct MolangProgram MolangProgram;

// A loaded stack of packs.
typedef struct MolangResources MolangResources;

// Models and a texture for some entities of one type, as a player's skin has.
typedef struct MolangSkin MolangSkin;

// The variables and inputs of one entity.
typedef struct MolangState MolangState;

// A client entity or an attachable.
typedef struct MolangType MolangType;

// UTF-8 that is borrowed, and does not end in a zero. Print it with `%.*s`.
typedef struct MolangText {
  const char *data;
  size_t len;
} MolangText;

// All zeros is the number 0.
typedef struct MolangValue {
  // A `MolangKind`.
  uint32_t kind;
  // Of a result of any kind, this is what it reads as.
  float number;
  uint64_t entity;
  struct MolangText text;
  const uint64_t *entities;
  const struct MolangText *names;
  const struct MolangValue *members;
  size_t count;
} MolangValue;

// The arguments of `/playanimation`. All but the animation may be null or 0.
typedef struct MolangPlay {
  const char *animation;
  const char *next_state;
  const char *stop_expression;
  const char *layer;
  float blend_out;
} MolangPlay;

// An affine transform as three rows.
typedef struct MolangMatrix {
  float rows[3][4];
} MolangMatrix;

// A part of a buffer.
typedef struct MolangRange {
  uint32_t start;
  uint32_t end;
} MolangRange;

// A sound to play. Its name lasts until the next update.
typedef struct MolangSound {
  struct MolangText name;
  // In its entity's model space, or in the world for a particle's.
  float position[3];
  // Its entity's index, or 0 for a particle's.
  size_t index;
} MolangSound;

// One model to draw for an entity.
typedef struct MolangDraw {
  // Its place among the type's models, or `MOLANG_NONE`.
  uint32_t model;
  // Places among the resources' textures, or `MOLANG_NONE`.
  uint32_t textures[3];
  // Their paths, or the host's own names for those of a skin. They last until the crowd next changes.
  struct MolangText texture_names[3];
  float overlay_color[4];
  float uv_offset[2];
  float uv_scale[2];
  // `molang_crowd_matrices` gives this model's.
  bool is_body;
  bool ignores_lighting;
} MolangDraw;

// What a material does. The manual's page on drawing tells more.
typedef struct MolangMaterial {
  // 0 replaces what is behind it, 1 is mixed in by alpha, and 2 is added.
  uint8_t blend;
  // It discards no pixel (0), those with an alpha below a half (1) or of 0 (2), or those that are all 0 (3).
  uint8_t cutout;
  // Further textures are unused (0), a glint (1), mixed in (2), a horse's (3), a villager's (4) or a fish's (5).
  uint8_t layering;
  bool is_two_sided;
  bool is_emissive;
  bool is_dyed;
} MolangMaterial;

// How to draw one bone of a draw's model.
typedef struct MolangPart {
  struct MolangMaterial material;
  bool is_visible;
} MolangPart;

// One call of a query, which lasts until its callback returns.
typedef struct MolangCall {
  // The one that is asked about.
  uint64_t entity;
  const struct MolangValue *arguments;
  size_t argument_count;
} MolangCall;

// Answers a query in `result`, which starts as 0 and is copied. Giving false ends the evaluation.
typedef bool (*MolangCallback)(void *user, const struct MolangCall *call, struct MolangValue *result);

typedef struct MolangQuery {
  // Such as `health` or `mod.lean`.
  const char *name;
  // If it is null, the query is an input, whose slot the host writes. That is faster.
  MolangCallback callback;
  void *user;
  // It has no effect, and gives one answer for the same entity and arguments during an evaluation.
  bool is_pure;
} MolangQuery;

// How `->` reaches entities outside the state or batch that is evaluated. Each function may be null.
typedef struct MolangWorld {
  void *user;
  bool (*is_alive)(void *user, uint64_t entity);
  // Answers a read of a variable or an input by its full name. `result` starts as 0. Giving false ends the evaluation.
  bool (*get)(void *user, uint64_t entity, const struct MolangText *name, struct MolangValue *result);
  bool (*set)(void *user, uint64_t entity, const struct MolangText *name, const struct MolangValue *value);
} MolangWorld;

// All zeros gives the defaults.
typedef struct MolangEngineOptions {
  const struct MolangQuery *queries;
  size_t query_count;
  // Prefixes such as `ysm`, whose names read 0 unless they are among the queries.
  const char *const *namespaces;
  size_t namespace_count;
  struct MolangWorld world;
  // Every documented query that is not listed is an input.
  bool all_inputs;
  // It makes no machine code.
  bool interprets;
} MolangEngineOptions;

// One item of a list, whose texts last as long as that does.
typedef struct MolangItem {
  // A name, or a message.
  struct MolangText text;
  // A diagnostic's or problem's code, such as `syntax`, or a controller's state.
  struct MolangText detail;
  // What may mend a diagnostic or a problem.
  struct MolangText help;
  // A problem's file, with its pack.
  struct MolangText file;
  // A problem's place in that file. They count from 1, and are 0 where there is none.
  size_t line;
  size_t column;
  // A name's slot, the place of a diagnostic's expression, or the index of a report's entity.
  size_t number;
  // The bytes of the expression that a diagnostic is about.
  size_t start;
  size_t end;
  bool is_error;
} MolangItem;

// One of a type's models, by its place among them.
typedef struct MolangModel {
  const struct MolangType *entity_type;
  // Null, or a skin, whose model is meant if it has one in that place.
  const struct MolangSkin *skin;
  size_t index;
} MolangModel;

// A box in model space.
typedef struct MolangBounds {
  float min[3];
  float max[3];
} MolangBounds;

// A decoded texture, with four bytes for each pixel, row by row from the top.
typedef struct MolangImage {
  const char *path;
  const uint8_t *rgba;
  uint32_t width;
  uint32_t height;
} MolangImage;

// A corner of a mesh, in model space. `bone` is the place of its matrix among the model's.
typedef struct MolangVertex {
  float position[3];
  float normal[3];
  float uv[2];
  uint32_t bone;
} MolangVertex;

// The caller's buffers for a mesh. Each count goes in as a capacity, and comes out as the length that is needed.
typedef struct MolangMesh {
  struct MolangVertex *vertices;
  size_t vertex_count;
  // Three for each triangle.
  uint32_t *indices;
  size_t index_count;
  // For each of the model's bones, its part of the indices.
  struct MolangRange *bones;
  size_t bone_count;
} MolangMesh;

// An entity in one tick. Angles are degrees: a yaw of 0 faces +Z and one of 90 faces -X, and a positive pitch looks down.
typedef struct MolangTick {
  // That of its feet, in blocks.
  double position[3];
  float yaw;
  float head_yaw;
  float pitch;
  bool is_airborne;
  bool is_jumping;
  bool is_sneaking;
  bool is_riding;
  bool is_hurt;
  bool is_baby;
  bool is_player;
  bool is_projectile;
  // It is an ender dragon that has landed.
  bool is_perched;
} MolangTick;

// A place in the world, in blocks.
typedef struct MolangPoint {
  double position[3];
} MolangPoint;

// One file of a pack.
typedef struct MolangFile {
  // Its path within the pack, with `/`.
  const char *path;
  const uint8_t *bytes;
  size_t byte_count;
} MolangFile;

typedef struct MolangPack {
  // The path of a folder, an archive or a file. With `bytes` or `files`, it is only a name for messages.
  const char *path;
  // Null, or a zip archive, which is copied.
  const uint8_t *bytes;
  size_t byte_count;
  // Null, or its files, which are copied.
  const struct MolangFile *files;
  size_t file_count;
} MolangPack;

// An array that expressions may index as `array.NAME[i]`.
typedef struct MolangArray {
  const char *name;
  // Such as `1`, `texture.a` or `array.other`.
  const char *const *elements;
  size_t element_count;
} MolangArray;

// How sources are read. All zeros gives the defaults.
typedef struct MolangOptions {
  // Such as `1.18.10`. If it is null, it is the latest, or each pack's own.
  const char *version;
  // The folder in `subpacks` to load. Only packs have use for it.
  const char *subpack;
  // Packs have no use for these.
  const struct MolangArray *arrays;
  size_t array_count;
  // They are in the dialect of Java mods.
  bool is_java;
  // What the game only warns of is an error.
  bool is_strict;
  bool unset_is_zero;
} MolangOptions;

// Where an emitter is, in blocks. All zeros is a free one at the origin.
typedef struct MolangPlacement {
  float position[3];
  // A quaternion: X, Y, Z and W.
  float rotation[4];
  float velocity[3];
  float entity_size[3];
  uint64_t entity;
  // It is bound to `entity`, so that it can loop and take its particles along.
  bool is_bound;
} MolangPlacement;

// A particle's step. On contact, the host corrects `to`, and sets `normal`.
typedef struct MolangSweep {
  float from[3];
  float to[3];
  float normal[3];
} MolangSweep;

// The host's blocks. Each function may be null, and ends the update by giving false.
typedef struct MolangTerrain {
  void *user;
  bool (*sweep)(void *user, float radius, struct MolangSweep *sweeps, size_t count);
  // `positions` has three numbers for each answer, which is whether the block there is one of `blocks`.
  bool (*is_in_blocks)(void *user,
                       const struct MolangText *blocks,
                       size_t block_count,
                       const float *positions,
                       bool *answers,
                       size_t count);
} MolangTerrain;

// The particles of one effect.
typedef struct MolangSprites {
  // Its path, which lasts as long as the `MolangParticles`.
  struct MolangText texture;
  struct MolangMaterial material;
  bool is_lit;
  size_t count;
} MolangSprites;

typedef struct MolangInstance {
  float position[3];
  // Degrees within its own plane.
  float rotation;
  // Half its width and height.
  float size[2];
  // Left, top, right and bottom.
  float uv[4];
  float color[4];
  float direction[3];
  float age;
} MolangInstance;

// A particle's corners in the world, counter-clockwise from its top left.
typedef struct MolangQuad {
  float corners[4][3];
  float uvs[4][2];
  float color[4];
} MolangQuad;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The attachable that shows an item on entities of the type `holder`, or on their babies.
enum MolangStatus molang_type_attachable(const struct MolangResources *resources,
                                         const char *item,
                                         const struct MolangType *holder,
                                         bool is_for_baby,
                                         struct MolangType **out);

// Puts one of a crowd's attachables on `holder`, the host's number for an entity of another crowd. `slot` is a
// `MolangItemSlot`. Its matrices then need its holder's transform.
enum MolangStatus molang_crowd_attach(struct MolangCrowd *crowd,
                                      size_t index,
                                      uint64_t holder,
                                      uint32_t slot);

// In place of `molang_crowd_update`, for crowds of holders and the crowds of their attachables. A holder's number
// may be in only one of the crowds.
enum MolangStatus molang_crowds_update(struct MolangCrowd *const *holders,
                                       size_t holder_count,
                                       struct MolangCrowd *const *attachables,
                                       size_t attachable_count,
                                       float delta_time);

enum MolangStatus molang_crowd_new(const struct MolangType *entity_type, struct MolangCrowd **out);

void molang_crowd_free(struct MolangCrowd *crowd);

// The number of entities. A null crowd has none.
size_t molang_crowd_len(const struct MolangCrowd *crowd);

// Adds an entity after the others. `entity` is the host's own number for it.
enum MolangStatus molang_crowd_spawn(struct MolangCrowd *crowd, uint64_t entity);

// Removes an entity. The last one takes its index.
enum MolangStatus molang_crowd_despawn(struct MolangCrowd *crowd, size_t index);

// An entity that is not seen has no matrices, and costs nearly nothing.
enum MolangStatus molang_crowd_set_seen(struct MolangCrowd *crowd, size_t index, bool is_seen);

// Sets one slot of every entity.
enum MolangStatus molang_crowd_fill(struct MolangCrowd *crowd,
                                    uint32_t slot,
                                    const float *numbers,
                                    size_t count);

enum MolangStatus molang_crowd_set(struct MolangCrowd *crowd,
                                   size_t index,
                                   uint32_t slot,
                                   const struct MolangValue *value);

// The value lasts until the crowd next gives one.
enum MolangStatus molang_crowd_get(struct MolangCrowd *crowd,
                                   size_t index,
                                   uint32_t slot,
                                   struct MolangValue *out);

// Plays an animation on one entity, over its own.
enum MolangStatus molang_crowd_play(struct MolangCrowd *crowd, size_t index, const struct MolangPlay *play);

// Ends what plays on one of an entity's layers.
enum MolangStatus molang_crowd_stop(struct MolangCrowd *crowd, size_t index, const char *layer);

// Runs a frame of this many seconds: scripts, controllers, animations and render controllers.
enum MolangStatus molang_crowd_update(struct MolangCrowd *crowd, float delta_time);

// Copies nine numbers for each bone of each entity: position, rotation and scale, in a pack's own axes.
enum MolangStatus molang_crowd_channels(const struct MolangCrowd *crowd,
                                        float *out,
                                        size_t capacity,
                                        size_t *count);

// Writes a matrix in the world for each bone of each entity's body. `transforms` takes each entity from model space
// to the world's, and `ranges` gets its part of `out`. Each of those two has `entity_count` elements.
enum MolangStatus molang_crowd_matrices(struct MolangCrowd *crowd,
                                        const struct MolangMatrix *transforms,
                                        struct MolangRange *ranges,
                                        size_t entity_count,
                                        struct MolangMatrix *out,
                                        size_t capacity,
                                        size_t *count);

// Writes one entity's matrices in model space for any model of its type, such as a cape.
enum MolangStatus molang_crowd_model_matrices(const struct MolangCrowd *crowd,
                                              size_t index,
                                              size_t model,
                                              struct MolangMatrix *out,
                                              size_t capacity,
                                              size_t *count);

// Writes the place among the type's models of each entity's body, which `molang_crowd_matrices` is for.
enum MolangStatus molang_crowd_bodies(const struct MolangCrowd *crowd,
                                      uint32_t *out,
                                      size_t capacity,
                                      size_t *count);

// Copies the sounds that the last update started.
enum MolangStatus molang_crowd_sounds(const struct MolangCrowd *crowd,
                                      struct MolangSound *out,
                                      size_t capacity,
                                      size_t *count);

// One entity's animation controllers, each with its state.
enum MolangStatus molang_crowd_states(const struct MolangCrowd *crowd, size_t index, struct MolangList **out);

// What its entities' scripts have reported since the last call, each with its entity's index.
enum MolangStatus molang_crowd_take_reports(struct MolangCrowd *crowd, struct MolangList **out);

// Writes what to draw for one entity.
enum MolangStatus molang_crowd_draws(const struct MolangCrowd *crowd,
                                     size_t index,
                                     struct MolangDraw *out,
                                     size_t capacity,
                                     size_t *count);

// Writes a part for each bone of the model of one of those draws.
enum MolangStatus molang_crowd_parts(const struct MolangCrowd *crowd,
                                     size_t index,
                                     size_t draw,
                                     struct MolangPart *out,
                                     size_t capacity,
                                     size_t *count);

// `options` may be null.
enum MolangStatus molang_engine_new(const struct MolangEngineOptions *options, struct MolangEngine **out);

void molang_engine_free(struct MolangEngine *engine);

// The slot in this engine's states and batches of a name such as `v.home.x`, `q.position(1)`, `c.other` or `this`.
// A query must be one of its inputs.
enum MolangStatus molang_engine_slot(const struct MolangEngine *engine,
                                     const char *name,
                                     uint32_t *out);

// Lets the other entities of a batch reach a variable through `->`.
enum MolangStatus molang_engine_publish(const struct MolangEngine *engine, uint32_t slot);

// Every variable and input that has a slot so far, each with that.
enum MolangStatus molang_engine_names(const struct MolangEngine *engine, struct MolangList **out);

// Waits for the machine code that another thread is making.
enum MolangStatus molang_engine_finish_compiling(const struct MolangEngine *engine);

// The number of items. A null list has none.
size_t molang_list_len(const struct MolangList *list);

enum MolangStatus molang_list_get(const struct MolangList *list, size_t index, struct MolangItem *out);

void molang_list_free(struct MolangList *list);

// The names of a model's bones, in the order of its matrices.
enum MolangStatus molang_model_bones(const struct MolangModel *model, struct MolangList **out);

// The paths of the textures that a model's mesh is made of. Most have none.
enum MolangStatus molang_model_images(const struct MolangModel *model, struct MolangList **out);

// A box to cull a model by.
enum MolangStatus molang_model_bounds(const struct MolangModel *model, struct MolangBounds *out);

// Copies a model's mesh. One that is made of textures, such as a bow, needs those among `images`.
enum MolangStatus molang_model_mesh(const struct MolangModel *model,
                                    const struct MolangImage *images,
                                    size_t image_count,
                                    struct MolangMesh *out);

enum MolangStatus molang_movement_new(const struct MolangTick *first, struct MolangMovement **out);

void molang_movement_free(struct MolangMovement *movement);

enum MolangStatus molang_movement_tick(struct MolangMovement *movement, const struct MolangTick *tick);

// Starts a swing of the arm.
enum MolangStatus molang_movement_swing(struct MolangMovement *movement);

// From model space to the world's, when `alpha` of a tick has passed since the last. It counts from `origin`, which may
// be the camera, or null. `scale` is the server's.
enum MolangStatus molang_movement_transform(const struct MolangMovement *movement,
                                            float alpha,
                                            const struct MolangPoint *origin,
                                            float scale,
                                            struct MolangMatrix *out);

// Fills an entity's inputs from its movement.
enum MolangStatus molang_crowd_set_movement(struct MolangCrowd *crowd,
                                            size_t index,
                                            const struct MolangMovement *movement,
                                            float alpha);

// Loads packs, the lowest first. A faulty file is no error, but one of the problems. `options` may be null.
enum MolangStatus molang_resources_load(const struct MolangEngine *engine,
                                        const struct MolangPack *packs,
                                        size_t count,
                                        const struct MolangOptions *options,
                                        struct MolangResources **out);

void molang_resources_free(struct MolangResources *resources);

// `listing` is a `MolangListing`.
enum MolangStatus molang_resources_list(const struct MolangResources *resources,
                                        uint32_t listing,
                                        struct MolangList **out);

// Copies the file of a texture. `is_tga` may be null; a file that is not a TGA is a PNG or a JPEG.
enum MolangStatus molang_resources_texture(const struct MolangResources *resources,
                                           const char *path,
                                           uint8_t *out,
                                           size_t capacity,
                                           size_t *count,
                                           bool *is_tga);

// The client entity, or else the attachable, or else the lone animation with this identifier.
enum MolangStatus molang_type_new(const struct MolangResources *resources,
                                  const char *id,
                                  struct MolangType **out);

// A type that plays one animation alone, with the models, scripts and textures of `on`.
enum MolangStatus molang_type_playing(const struct MolangResources *resources,
                                      const char *animation,
                                      const struct MolangType *on,
                                      struct MolangType **out);

// The path of the texture with a short name such as `default`. It lasts as long as the type.
enum MolangStatus molang_type_texture(const struct MolangType *entity_type,
                                      const char *short_name,
                                      struct MolangText *out);

void molang_type_free(struct MolangType *entity_type);

// `listing` is a `MolangListing`.
enum MolangStatus molang_type_list(const struct MolangType *entity_type,
                                   uint32_t listing,
                                   struct MolangList **out);

// The slot of a name in this type's crowds.
enum MolangStatus molang_type_slot(const struct MolangType *entity_type, const char *name, uint32_t *out);

// The same seed and the same calls give the same particles.
enum MolangStatus molang_particles_new(const struct MolangResources *resources,
                                       uint64_t seed,
                                       struct MolangParticles **out);

void molang_particles_free(struct MolangParticles *particles);

// The inputs and variables that an effect reads and its host may set.
enum MolangStatus molang_particles_inputs(struct MolangParticles *particles,
                                          const char *effect,
                                          struct MolangList **out);

// Whether an emitter has yet to end.
bool molang_particles_is_alive(const struct MolangParticles *particles, uint64_t emitter);

// Starts an emitter, and gives its number. `placement` and `emitter` may be null.
enum MolangStatus molang_particles_start(struct MolangParticles *particles,
                                         const char *effect,
                                         const struct MolangPlacement *placement,
                                         uint64_t *emitter);

// Sets one of an emitter's variables or inputs, such as `v.color.r`.
enum MolangStatus molang_particles_set(struct MolangParticles *particles,
                                       uint64_t emitter,
                                       const char *name,
                                       const struct MolangValue *value);

enum MolangStatus molang_particles_place(struct MolangParticles *particles,
                                         uint64_t emitter,
                                         const struct MolangPlacement *placement);

// Asks a manual emitter for a particle at the position of `request`, with its velocity added.
enum MolangStatus molang_particles_emit(struct MolangParticles *particles,
                                        uint64_t emitter,
                                        const struct MolangPlacement *request);

enum MolangStatus molang_particles_stop(struct MolangParticles *particles, uint64_t emitter);

// Starts, moves and stops the effects of a crowd. Call it after each of its updates, with its matrices' transforms.
enum MolangStatus molang_particles_follow(struct MolangParticles *particles,
                                          const struct MolangCrowd *crowd,
                                          const struct MolangMatrix *transforms,
                                          size_t count);

// Goes on by this many seconds, and gives the number of groups of sprites. `terrain` and `groups` may be null.
enum MolangStatus molang_particles_update(struct MolangParticles *particles,
                                          float delta_time,
                                          const struct MolangTerrain *terrain,
                                          size_t *groups);

enum MolangStatus molang_particles_sprites(const struct MolangParticles *particles,
                                           size_t group,
                                           struct MolangSprites *out);

// Copies the instances of a group.
enum MolangStatus molang_particles_instances(const struct MolangParticles *particles,
                                             size_t group,
                                             struct MolangInstance *out,
                                             size_t capacity,
                                             size_t *count);

// Writes a group's quads, for a camera that `camera` takes to the world. It needs room for all the instances, and
// `count` then gets the number that are not hidden.
enum MolangStatus molang_particles_quads(const struct MolangParticles *particles,
                                         size_t group,
                                         const struct MolangMatrix *camera,
                                         struct MolangQuad *out,
                                         size_t capacity,
                                         size_t *count);

// Copies the sounds that the last update started.
enum MolangStatus molang_particles_sounds(const struct MolangParticles *particles,
                                          struct MolangSound *out,
                                          size_t capacity,
                                          size_t *count);

// What has gone wrong since the last call. The detail of each is its effect.
enum MolangStatus molang_particles_take_reports(struct MolangParticles *particles, struct MolangList **out);

// `options` may be null. So may `diagnostics`, which otherwise gets a list for `OK` and for a faulty expression.
enum MolangStatus molang_compile(const struct MolangEngine *engine,
                                 const char *source,
                                 const struct MolangOptions *options,
                                 struct MolangProgram **out,
                                 struct MolangList **diagnostics);

// As `molang_compile`, for a list that shares its work.
enum MolangStatus molang_fuse(const struct MolangEngine *engine,
                              const char *const *sources,
                              size_t count,
                              const struct MolangOptions *options,
                              struct MolangFused **out,
                              struct MolangList **diagnostics);

void molang_program_free(struct MolangProgram *program);

void molang_fused_free(struct MolangFused *fused);

// The inputs and variables that it may read, each with its slot.
enum MolangStatus molang_program_reads(const struct MolangProgram *program, struct MolangList **out);

// Gives the number that the result reads as.
enum MolangStatus molang_eval(const struct MolangProgram *program, struct MolangState *state, float *out);

// Gives a result of any kind, which lasts until the state next gives one.
enum MolangStatus molang_eval_value(const struct MolangProgram *program,
                                    struct MolangState *state,
                                    struct MolangValue *out);

// Writes a number for each expression.
enum MolangStatus molang_eval_fused(const struct MolangFused *fused,
                                    struct MolangState *state,
                                    float *out,
                                    size_t capacity);

// Writes a row for each entity, with a number for each expression.
enum MolangStatus molang_eval_batch(const struct MolangFused *fused,
                                    struct MolangBatch *batch,
                                    float *out,
                                    size_t capacity);

// A type like `base` that takes skins, as `minecraft:player` does by itself.
enum MolangStatus molang_type_skinnable(const struct MolangResources *resources,
                                        const struct MolangType *base,
                                        struct MolangType **out);

// Reads a skin as the game sends it: its geometry's JSON, and its resource patch. Either may be null. `texture` is
// the host's own name for its image, which draws then give. So is `cape`, which may be null.
enum MolangStatus molang_skin_new(const struct MolangType *entity_type,
                                  const char *geometry,
                                  const char *patch,
                                  const char *texture,
                                  const char *cape,
                                  struct MolangSkin **out);

void molang_skin_free(struct MolangSkin *skin);

// Gives an entity a skin, or with null, its type's own models again.
enum MolangStatus molang_crowd_wear(struct MolangCrowd *crowd, size_t index, const struct MolangSkin *skin);

// `entity` is the host's own number for it, and the seed of its random numbers.
enum MolangStatus molang_state_new(const struct MolangEngine *engine,
                                   uint64_t entity,
                                   struct MolangState **out);

void molang_state_free(struct MolangState *state);

enum MolangStatus molang_state_set_number(struct MolangState *state, uint32_t slot, float number);

// The value is copied.
enum MolangStatus molang_state_set(struct MolangState *state, uint32_t slot, const struct MolangValue *value);

// The value lasts until the state next gives one.
enum MolangStatus molang_state_get(struct MolangState *state, uint32_t slot, struct MolangValue *out);

// What its evaluations have reported since the last call, such as reads of unset variables.
enum MolangStatus molang_state_take_reports(struct MolangState *state, struct MolangList **out);

enum MolangStatus molang_batch_new(const struct MolangEngine *engine, struct MolangBatch **out);

void molang_batch_free(struct MolangBatch *batch);

// The number of entities. A null batch has none.
size_t molang_batch_len(const struct MolangBatch *batch);

// Adds an entity with a copy of a state, after the others.
enum MolangStatus molang_batch_push(struct MolangBatch *batch, const struct MolangState *state);

// Removes an entity. The last one takes its index.
enum MolangStatus molang_batch_remove(struct MolangBatch *batch, size_t index);

// Sets one slot of every entity.
enum MolangStatus molang_batch_fill(struct MolangBatch *batch,
                                    uint32_t slot,
                                    const float *numbers,
                                    size_t count);

enum MolangStatus molang_batch_set(struct MolangBatch *batch,
                                   size_t index,
                                   uint32_t slot,
                                   const struct MolangValue *value);

// The value lasts until the batch next gives one.
enum MolangStatus molang_batch_get(struct MolangBatch *batch,
                                   size_t index,
                                   uint32_t slot,
                                   struct MolangValue *out);

// As for a state, each with its entity's index.
enum MolangStatus molang_batch_take_reports(struct MolangBatch *batch, struct MolangList **out);

// Why the last call that failed on this thread did so. It lasts until the next one fails.
const char *molang_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MOLANG_H */
