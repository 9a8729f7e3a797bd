//! Makes the list of vanilla's names. `scripts/vanilla-names` runs this.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::*;
use crate::check::{run, variables::Variables};
use crate::pack::{
    defs::{Name, Table},
    known::NameKind,
    source::Images,
    testing::real_packs,
};

/// What the published pack uses and lacks is listed too, as the game has it in a layer of its own.
fn list(pack: &Path) -> String {
    let survey = run::survey(&checker(), &[PackSource::path(pack)], &mut |_| {});
    let (all, mut names) = (&survey.loaded.definitions, BTreeMap::<NameKind, BTreeSet<String>>::new());
    let mut add = |kind, name: &str| names.entry(kind).or_default().insert(name.to_ascii_lowercase());
    let mut short_names = BTreeMap::<_, BTreeSet<_>>::new();
    for definition in &survey.definitions {
        let kind = match definition {
            Definition::Animation(_) | Definition::Controller(_) => NameKind::Animation,
            Definition::RenderController(_) => NameKind::RenderController,
            Definition::Geometry(_) => NameKind::Geometry,
            Definition::Particle(effect) => {
                effect
                    .get()
                    .texture
                    .iter()
                    .for_each(|path| _ = add(NameKind::Texture, &Images::stem(&path.text)));
                effect.get().material.iter().for_each(|name| _ = add(NameKind::Material, &name.text));
                NameKind::Particle
            }
            Definition::Entity(it) | Definition::Attachable(it) => {
                it.animation_ids().for_each(|id| _ = add(NameKind::Animation, &id.text));
                it.render_controllers
                    .iter()
                    .for_each(|id| _ = add(NameKind::RenderController, &id.name.text));
                it.geometries.values().for_each(|id| _ = add(NameKind::Geometry, &id.text));
                it.materials.values().for_each(|id| _ = add(NameKind::Material, &id.text));
                it.particle_effects.values().for_each(|id| _ = add(NameKind::Particle, &id.text));
                it.textures.values().for_each(|path| _ = add(NameKind::Texture, &Images::stem(&path.text)));
                let tables: [&Table<Name>; 6] = [
                    &it.animations,
                    &it.geometries,
                    &it.materials,
                    &it.textures,
                    &it.particle_effects,
                    &it.sound_effects,
                ];
                short_names.entry(&*it.id.text).or_default().extend(tables.into_iter().flat_map(Table::keys));
                continue;
            }
            _ => continue,
        };
        add(kind, &definition.id().text);
    }
    let stems = all.images.iter().flat_map(|images| images.stems(&crate::Limits::default()));
    stems
        .filter(|stem| !assets::is_unlisted_texture(stem))
        .for_each(|stem| _ = add(NameKind::Texture, &stem));
    for (id, own) in short_names {
        add(NameKind::Entity, &Vec::from_iter([id].into_iter().chain(own)).join(" "));
    }
    let mut variables = Variables::default();
    survey.findings.into_iter().for_each(|found| variables.append(found.variables));
    variables.written().for_each(|name| _ = add(NameKind::Variable, name));

    let section = |(kind, names): (NameKind, BTreeSet<String>)| {
        format!("\n[{kind:?}]\n{}\n", Vec::from_iter(names).join("\n"))
    };
    String::from_iter(
        ["# `scripts/vanilla-names` makes this file.\n".into()]
            .into_iter()
            .chain(names.into_iter().map(section)),
    )
}

#[test]
#[ignore = "it rewrites the list"]
fn write_the_list() {
    let pack = std::env::var_os("MOLANG_VANILLA").expect("MOLANG_VANILLA names the pack");
    let text = list(pack.as_ref());
    assert!(text.contains("\nminecraft:pig "), "this is not the game's resource pack");
    std::fs::write("src/check/vanilla.txt", text).unwrap();
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn the_list_is_current() {
    assert!(list(&real_packs().join("vanilla")).lines().eq(include_str!("../vanilla.txt").lines()));
}
