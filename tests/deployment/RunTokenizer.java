import java.io.FileInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Scanner;

/** Prints the failed test vectors, then for each line of input, a text in base64 and ids, its ids and their text. */
public class RunTokenizer {
    public static void main(String[] files) throws Exception {
        Tokenizer source = new Tokenizer(new FileInputStream(files[0]));
        Tokenizer target = new Tokenizer(new FileInputStream(files[1]));
        System.out.println(source.failures(new FileInputStream(files[2])));
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            String[] cells = lines.nextLine().split(" ", -1);
            String text = new String(Base64.getDecoder().decode(cells[0]), StandardCharsets.UTF_8);
            int[] ids = Arrays.stream(cells).skip(1).mapToInt(Integer::parseInt).toArray();
            System.out.println(Arrays.toString(source.encode(text)));
            System.out.println(Base64.getEncoder().encodeToString(target.decode(ids).getBytes(StandardCharsets.UTF_8)));
        }
    }
}
