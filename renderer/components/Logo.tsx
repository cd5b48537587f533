export function Logo() {
  return (
    <svg className="logo" viewBox="0 0 24 24" aria-hidden>
      <rect width="24" height="24" rx="6" />
      <path d="M6 7.5h0M10 7.5h8M6 12h0M10 12h5.5M6 16.5h0M10 16.5h3" />
    </svg>
  )
}
