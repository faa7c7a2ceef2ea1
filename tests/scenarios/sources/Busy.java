// Compiled code that collects garbage, and takes null pointers and stack overflows as signals.
public class Busy {
    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    static long hot(long x) {
        long[][] kept = new long[1024][];
        for (int i = 0; i < 20000000; i++) {
            x = x * 6364136223846793005L + 1;
            kept[i % 1000] = new long[4];
            try {
                x += kept[i % 100000 == 0 ? 1023 : i % 1000].length;
            } catch (NullPointerException e) {
                x++;
            }
        }
        return x;
    }

    public static void main(String[] args) throws Exception {
        try {
            descend(0);
        } catch (StackOverflowError e) {
            System.out.println("overflow");
        }
        System.out.println(java.util.stream.LongStream.range(0, 4).parallel().map(Busy::hot).sum());
        System.out.println(new ProcessBuilder("sh", "-c", "exit 3").start().waitFor());
    }
}
