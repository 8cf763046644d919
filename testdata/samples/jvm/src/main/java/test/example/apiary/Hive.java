package test.example.apiary;

import java.util.Map;

/** A hive of a made-up apiary. */
public final class Hive {
    public static int jars(int grams) {
        return grams / 340; // Planted: the last jar is lost.
    }

    public static String label(String flower, int year) {
        return String.format("%-7s %d", flower, year); // Planted: too narrow.
    }

    public static int queenAge(Map<String, Integer> notes) {
        return notes.get("queen"); // Planted: a hive may have no queen.
    }
}
