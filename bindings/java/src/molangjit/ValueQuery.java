package molangjit;

/** As a {@link NumberQuery}, for an answer of any kind. */
@FunctionalInterface
public interface ValueQuery {
    /**
     * {@return the answer}
     * @param call the entity and the arguments
     */
    Value answer(Call call);
}
