import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Text to ids and back, as SentencePiece does it, from the pieces.tsv of an nmt-keras export.
 *
 * <p>It needs Java 8 and no library. Copy it into an app and add a package line. Threads may share one.
 */
public final class Tokenizer {
    private static final char SPACE = '\u2581';

    private enum Kind { NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE }

    private enum Algorithm { BPE, UNIGRAM, WORD }

    private static final class Piece {
        final int id;
        final Kind kind;
        final float score;
        final String text;

        Piece(String[] cells) {
            id = Integer.parseInt(cells[0]);
            kind = Kind.valueOf(cells[1]);
            score = Float.parseFloat(cells[2]);
            text = unescaped(cells[3]);
        }

        int byteValue() {
            return Integer.parseInt(text.substring(3, 5), 16); // <0x41>
        }
    }

    private final List<Piece> byId = new ArrayList<>();
    private final Map<String, Piece> byText = new HashMap<>();
    private final Piece[] bytes = new Piece[256];
    private final Replacements onReading;
    private final Replacements onWriting;
    private final Algorithm algorithm;
    private final String unknownText;
    private Piece unknown;
    private float rarest;
    private int longest;

    /** Reads a piece table. The caller closes the stream. */
    public Tokenizer(InputStream table) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(table, StandardCharsets.UTF_8));
        Map<String, String> settings = new HashMap<>();
        for (String line; (line = lines.readLine()) != null && line.contains("\t"); ) {
            String[] cells = line.split("\t", 2);
            settings.put(cells[0], cells[1]);
        }
        try {
            algorithm = Algorithm.valueOf(String.valueOf(settings.get("algorithm")));
        } catch (IllegalArgumentException error) {
            throw new IOException("This is no piece table for the BPE, UNIGRAM or WORD algorithm.");
        }
        unknownText = settings.get("unknown");
        onReading = new Replacements(settings.get("on_reading"));
        onWriting = new Replacements(settings.get("on_writing"));
        for (String line; (line = lines.readLine()) != null; ) {
            Piece piece = new Piece(line.split("\t", 4));
            byId.add(piece);
            if (piece.kind == Kind.BYTE) {
                bytes[piece.byteValue()] = piece;
            } else if (piece.kind == Kind.UNKNOWN) {
                unknown = piece;
            } else if (piece.kind != Kind.CONTROL && piece.kind != Kind.UNUSED) {
                byText.put(piece.text, piece);
                rarest = Math.min(rarest, piece.score);
                longest = Math.max(longest, piece.text.length());
            }
        }
    }

    /** The ids of a text, with no prefix and no end id. */
    public int[] encode(String text) {
        List<Piece> pieces = new ArrayList<>();
        for (String symbol : symbols(words(onReading.apply(Normalizer.normalize(text, Normalizer.Form.NFC))))) {
            if (byText.containsKey(symbol)) {
                pieces.add(byText.get(symbol));
            } else if (bytes[0] != null) {
                for (byte value : symbol.getBytes(StandardCharsets.UTF_8)) {
                    pieces.add(bytes[value & 0xFF]);
                }
            } else if (pieces.isEmpty() || pieces.get(pieces.size() - 1) != unknown) {
                pieces.add(unknown);
            }
        }
        int[] ids = new int[pieces.size()];
        for (int at = 0; at < ids.length; at++) {
            ids[at] = pieces.get(at).id;
        }
        return ids;
    }

    /** The text of some ids. */
    public String decode(int[] ids) {
        StringBuilder text = new StringBuilder();
        ByteArrayOutputStream spelled = new ByteArrayOutputStream();
        for (int id : ids) {
            Piece piece = byId.get(id);
            if (piece.kind == Kind.BYTE) {
                spelled.write(piece.byteValue());
                continue;
            }
            text.append(characters(spelled.toByteArray()));
            spelled.reset();
            if (piece.kind == Kind.UNKNOWN) {
                text.append(unknownText);
            } else if (piece.kind != Kind.CONTROL) {
                int start = text.length() == 0 && piece.text.charAt(0) == SPACE ? 1 : 0;
                text.append(piece.text.substring(start).replace(SPACE, ' '));
            }
        }
        return onWriting.apply(text.append(characters(spelled.toByteArray())).toString());
    }

    /** Runs an export's test_vectors.tsv, and returns the texts that get other ids here. There should be none. */
    public List<String> failures(InputStream vectors) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(vectors, StandardCharsets.UTF_8));
        List<String> failures = new ArrayList<>();
        for (String line; (line = lines.readLine()) != null; ) {
            String[] cells = line.split("\t", 2);
            if (!Arrays.toString(encode(unescaped(cells[1]))).equals("[" + cells[0].replace(" ", ", ") + "]")) {
                failures.add(cells[1]);
            }
        }
        return failures;
    }

    /** Each word begins with the sign for a space. No piece reaches across two. */
    private static List<String> words(String text) {
        StringBuilder joined = new StringBuilder();
        for (String word : text.split(" ")) {
            if (!word.isEmpty()) {
                joined.append(SPACE).append(word);
            }
        }
        int end = joined.length();
        while (end > 0 && joined.charAt(end - 1) == SPACE) {
            end--;
        }
        List<String> words = new ArrayList<>();
        for (int start = 0, at = 1; at <= end; at++) {
            if (at == end || joined.charAt(at) == SPACE) {
                words.add(joined.substring(start, at));
                start = at;
            }
        }
        return words;
    }

    private List<String> symbols(List<String> words) {
        if (algorithm == Algorithm.WORD) {
            return words;
        }
        List<String> symbols = new ArrayList<>();
        StringBuilder whole = new StringBuilder();
        for (String word : words) {
            if (algorithm == Algorithm.BPE) {
                symbols.addAll(merged(word));
            }
            whole.append(word);
        }
        return algorithm == Algorithm.BPE ? symbols : likeliest(whole.toString());
    }

    /** The unigram model: the cuts whose pieces have the highest total score. Rounding decides ties, so no word stands alone. */
    private List<String> likeliest(String text) {
        float[] totals = new float[text.length() + 1];
        int[] starts = new int[text.length() + 1];
        Arrays.fill(starts, -1);
        for (int start = 0; start < text.length(); start = text.offsetByCodePoints(start, 1)) {
            int next = text.offsetByCodePoints(start, 1);
            for (int end = next; end <= Math.min(text.length(), Math.max(next, start + longest)); end++) {
                Piece piece = byText.get(text.substring(start, end));
                float total = totals[start] + (piece == null ? rarest - 10 : piece.score);
                if ((piece != null || end == next) && (starts[end] < 0 || total > totals[end])) {
                    totals[end] = total;
                    starts[end] = start;
                }
            }
        }
        List<String> symbols = new ArrayList<>();
        for (int end = text.length(); end > 0; end = starts[end]) {
            symbols.add(text.substring(starts[end], end));
        }
        Collections.reverse(symbols);
        return symbols;
    }

    /** Byte-pair encoding: join the neighbours that make the best piece, the leftmost first, until none do. */
    private List<String> merged(String word) {
        List<String> symbols = new ArrayList<>();
        for (int at = 0; at < word.length(); at = word.offsetByCodePoints(at, 1)) {
            symbols.add(word.substring(at, word.offsetByCodePoints(at, 1)));
        }
        while (true) {
            Piece best = null;
            int place = 0;
            for (int at = 0; at + 1 < symbols.size(); at++) {
                Piece both = byText.get(symbols.get(at) + symbols.get(at + 1));
                if (both != null && (best == null || both.score > best.score)) {
                    best = both;
                    place = at;
                }
            }
            if (best == null) {
                return symbols;
            }
            symbols.set(place, best.text);
            symbols.remove(place + 1);
        }
    }

    /** UTF-8, with one replacement character for each bad byte, where Java's own decoding may give fewer. */
    private static String characters(byte[] spelled) {
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        ByteBuffer input = ByteBuffer.wrap(spelled);
        CharBuffer output = CharBuffer.allocate(spelled.length);
        while (decoder.decode(input, output, true) != CoderResult.UNDERFLOW) {
            input.get();
            output.put('\uFFFD');
        }
        return new String(output.array(), 0, output.position());
    }

    private static String unescaped(String cell) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < cell.length(); at++) {
            text.append(cell.charAt(at) == '\\' ? "\\\t\n\r".charAt("\\tnr".indexOf(cell.charAt(++at))) : cell.charAt(at));
        }
        return text.toString();
    }

    /** SentencePiece's compiled rules: the size of a double-array trie over bytes, the trie, and its C strings. */
    private static final class Replacements {
        private final ByteBuffer data;

        Replacements(String hex) {
            data = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.LITTLE_ENDIAN);
            for (int at = 0; at < hex.length(); at += 2) {
                data.put((byte) Integer.parseInt(hex.substring(at, at + 2), 16));
            }
        }

        /** Replaces the longest match at each place. */
        String apply(String text) {
            if (data.capacity() == 0) {
                return text;
            }
            byte[] input = text.getBytes(StandardCharsets.UTF_8);
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            for (int start = 0, end; start < input.length; start = end) {
                int replacement = -1;
                end = start + 1;
                for (int at = start, node = children(0); at < input.length; at++) {
                    node ^= input[at] & 0xFF;
                    if ((unit(node) & 0x800000FF) != (input[at] & 0xFF)) {
                        break;
                    }
                    boolean endsRule = (unit(node) & 0x100) != 0;
                    node = children(node);
                    if (endsRule) {
                        replacement = 4 + data.getInt(0) + (unit(node) & 0x7FFFFFFF);
                        end = at + 1;
                    }
                }
                if (replacement < 0) {
                    output.write(input[start]);
                }
                while (replacement >= 0 && data.get(replacement) != 0) {
                    output.write(data.get(replacement++));
                }
            }
            return new String(output.toByteArray(), StandardCharsets.UTF_8);
        }

        private int unit(int node) {
            return data.getInt(4 + 4 * node);
        }

        private int children(int node) {
            return node ^ (unit(node) >>> 10 << ((unit(node) & 0x200) >>> 6));
        }
    }
}
