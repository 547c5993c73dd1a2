static inline int column(const unsigned char *above, const unsigned char *row, const unsigned char *below, int j) {
  return above[j] + row[j] + below[j];
}

// The first and last columns are apart, so that the loop between them runs in vectors.
void blur(int rows, int cols, unsigned char *restrict blurred, const unsigned char *restrict image, int width,
          int height) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    const unsigned char *row = image + i * width;
    const unsigned char *above = i > 0 ? row - width : row, *below = i < height - 1 ? row + width : row;
    unsigned char *out = blurred + i * width;
    out[0] = (2 * column(above, row, below, 0) + column(above, row, below, 1)) / 9;
#pragma omp simd
    for (int j = 1; j < cols - 1; j++)
      out[j] = (column(above, row, below, j - 1) + column(above, row, below, j) + column(above, row, below, j + 1)) / 9;
    out[cols - 1] = (column(above, row, below, cols - 2) + 2 * column(above, row, below, cols - 1)) / 9;
  }
}
