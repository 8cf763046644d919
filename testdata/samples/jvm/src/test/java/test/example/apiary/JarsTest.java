package test.example.apiary;

import static org.junit.Assert.assertTrue;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class JarsTest {
    @Parameterized.Parameter public int grams;

    @Parameterized.Parameters(name = "{0} g")
    public static Object[] harvests() {
        return new Object[] {0, 1, 339, 340, 341, 680, 1000, 2500, 9000, 12000, 27000, 40000};
    }

    @Test public void neverNegative() { assertTrue(Hive.jars(grams) >= 0); }

    @Test public void moreHoneyNoFewerJars() { assertTrue(Hive.jars(grams + 100) >= Hive.jars(grams)); }
}
