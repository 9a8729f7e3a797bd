package molangjit;

/** Answers a query with a number, on the thread that evaluates. What it throws reaches that thread's caller. */
@FunctionalInterface
public interface NumberQuery {
    /**
     * {@return the answer, which is rounded to a float}
     * @param call the entity and the arguments
     */
    double answer(Call call);
}
