/** Molang, and the entities and particles of Minecraft Bedrock's resource packs. Start at {@link molangjit.Engine}. */
module molangjit {
    exports molangjit;
}
