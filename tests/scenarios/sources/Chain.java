// main calls outer, which calls hot, so many times. The compiler inlines step into hot.
public class Chain {
    static long step(long x) {
        x = x * 6364136223846793005L + 1;
        return x ^ x / (x >>> 40 | 1);
    }

    static long hot(long x) {
        for (int i = 0; i < 1000000; i++) {
            x = step(x);
        }
        return x;
    }

    static long outer(int rounds) {
        long x = 1;
        for (int i = 0; i < rounds; i++) {
            x = hot(x);
        }
        return x;
    }

    public static void main(String[] args) {
        Runnable task = () -> System.out.println(outer(Integer.parseInt(args[0])));
        task.run();
    }
}
