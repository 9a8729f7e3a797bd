//! The names that the game itself gives to a pack's expressions.

use std::sync::LazyLock;

/// Names in lower case, where `*` stands for any text.
type Patterns = LazyLock<Vec<&'static str>>;

fn words(list: &str) -> Vec<&str> {
    list.split_whitespace().collect()
}

/// The queries that a frame answers itself, in the order that lowering takes their values.
pub(crate) const FRAME_QUERIES: [&str; 5] =
    ["anim_time", "key_frame_lerp_time", "state_time", "all_animations_finished", "any_animation_finished"];

/// Variables that the game sets on entities. A `*` stands for any run of characters.
pub(crate) static ENTITY_VARIABLES: Patterns = LazyLock::new(|| {
    words(
        "
    attack_time gliding_speed_value swim_amount left_arm_swim_amount right_arm_swim_amount
    leftarmswim_amount rightarmswim_amount is_holding_left is_holding_right is_holding_spyglass
    is_brandishing_spear damage_nearby_mobs use_item_interval_progress use_item_startup_progress
    has_target attack_state crossbow_charge charge_amount state wing_flap armor_stand.pose_index
    armor_stand.hurt_time
    is_first_person is_paperdoll is_sneaking is_using_vr is_using_brush is_tooting_goat_horn
    is_horizontal_splitscreen is_vertical_splitscreen map_face_icon bob_animation player_arm_height
    player_x_rotation short_arm_offset_left short_arm_offset_right first_person_item_rotation_factor
    fp_melee_spear_* tp_melee_spear_* melee_spear_equipped
    is_enchanted has_trim trim_path
    stand_anim shake_tail open_mouth rail_offset.x rail_offset.y rail_offset.z rail_rotation.z
    animationamount animationamountprev tropicalfish.base tropicalfish.pattern squid.swim_rotation
    squid.tentacle_angle glow_alpha historical_frame_*.pos_y historical_frame_*.rot_y liedownamount
    liedownamounttail lieonplayer goat_has_left_horn goat_has_right_horn should_bow_head
    attack_animation_tick offer_flower_tick raise_arms decortextureindex jump_rotation isholdingitem
    ischarging isflashing shulker.peekamount shulker.facingdirection agent.anim_state agent.easein
    agent.ishovering agent.movespeedscalar agent.swinganimationduration agent.swinganimationtick
    use_baby_geo use_blinking_animation animation_frames_* is_patterned is_dyed cracks_index",
    )
});

/// Variables that the game sets on every particle.
pub(crate) static PARTICLE_VARIABLES: Patterns = LazyLock::new(|| {
    words(
        "
    emitter_age emitter_lifetime emitter_random_1 emitter_random_2 emitter_random_3 emitter_random_4
    particle_age particle_lifetime particle_random_1 particle_random_2 particle_random_3
    particle_random_4 entity_scale",
    )
});

/// Variables that the game passes to some of the `minecraft:` particles when it spawns them.
pub(crate) static SPAWNER_VARIABLES: Patterns = LazyLock::new(|| {
    words(
        "
    aabb.* aabb_dimension* acceleration.* active_time actor.* cloud_lifetime cloud_radius color.*
    direction.* direction_* emitter_particles_count emitter_radius emitter_texture_coordinate.*
    emitter_texture_size.* emittertexturecoord.* emittertexturesize.* is_outside_water max_lifetime
    note_color.* num_particles particle_initial_speed particle_multiplier particlecount particlesize
    plume_height rotation size_modifier speed_modifier splash_range surface_particle_*
    texture_coord.* velocity.* velocity_scalar",
    )
});

/// Variables that the game sets for world generation.
pub(crate) static BEHAVIOR_VARIABLES: Patterns =
    LazyLock::new(|| words("originx originy originz worldx worldy worldz sea_level"));

/// Whether `text` matches `pattern`, in which `*` stands for any run of characters.
pub(crate) fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = text.strip_circumfix(head, last);
    between
        .and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// Whether the game sets this variable on entities. `path` is in lower case, without `variable.`.
pub(crate) fn is_entity_variable(path: &str) -> bool {
    ENTITY_VARIABLES.iter().any(|pattern| matches_wildcard(pattern, path))
}
