export const SIDES = 4;

export function perimeter(side) {
  return 4 * side;
}

export function area(side) {
  return side * side;
}

export function diagonal(side) {
  return Math.sqrt(2 * area(side));
}
