package molangjit;

import molangjit.Structs.CPlay;

/**
 * The arguments of {@code /playanimation}. Start from {@link #of}.
 * @param animation its short name or its identifier
 * @param nextState what follows it, or null
 * @param blendOut the seconds that it takes to fade
 * @param stopExpression what ends it, or null
 * @param layer the command's controller, or null
 */
public record Play(String animation, String nextState, float blendOut, String stopExpression, String layer) {
    /**
     * {@return an animation with the command's defaults}
     * @param animation its short name or its identifier
     */
    public static Play of(String animation) {
        return new Play(animation, null, 0, null, null);
    }

    /**
     * {@return a copy with a next state}
     * @param state what follows it
     */
    public Play then(String state) {
        return new Play(animation, state, blendOut, stopExpression, layer);
    }

    /**
     * {@return a copy that fades}
     * @param seconds how long that takes
     */
    public Play blendingOut(float seconds) {
        return new Play(animation, nextState, seconds, stopExpression, layer);
    }

    /**
     * {@return a copy with a stop expression}
     * @param expression what ends it
     */
    public Play until(String expression) {
        return new Play(animation, nextState, blendOut, expression, layer);
    }

    /**
     * {@return a copy on another layer}
     * @param name that of the layer
     */
    public Play onLayer(String name) {
        return new Play(animation, nextState, blendOut, stopExpression, name);
    }

    long write(Scratch scratch) {
        long out = scratch.allocate(CPlay.SIZEOF);
        Memory.putLong(out + CPlay.ANIMATION, scratch.string(animation));
        Memory.putLong(out + CPlay.NEXT_STATE, scratch.stringOrNull(nextState));
        Memory.putLong(out + CPlay.STOP_EXPRESSION, scratch.stringOrNull(stopExpression));
        Memory.putLong(out + CPlay.LAYER, scratch.stringOrNull(layer));
        Memory.putFloat(out + CPlay.BLEND_OUT, blendOut);
        return out;
    }
}
